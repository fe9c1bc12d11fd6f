sources += files('code.c', 'emit.c', 'kernel.c', 'layout.c', 'pack.c', 'transfer.c')
vector_sources += files('interpret.c')

# A kernel has the text of the headers that the interpreter is built from, in the order in which they include each other.
prelude = configuration_data()
foreach name, headers : {
  'ORR_TRIAL_TEXT': ['../methods/terms.h', '../methods/tableaux.h', '../methods/formulas.h', 'rows.h', 'strips.inc.h', 'trial.inc.h'],
  'ORR_PASSES_TEXT': ['passes.inc.h'],
}
  text = ''
  foreach header : headers
    text += import('fs').read(header).replace('#include "', '// "')
  endforeach
  prelude.set(name, '"' + text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n') + '"')
endforeach
configure_file(output: 'prelude.h', configuration: prelude)
