sources += files('advance.c', 'ahead.c', 'callouts.c', 'emit.c', 'emit_loops.c',
  'emit_packs.c',
  'emit_programs.c', 'emit_stages.c', 'engine.c', 'kernel.c', 'lanes.c', 'lines.c', 'lower.c', 'module.c', 'parameters.c', 'plan.c', 'prelude.c', 'programs.c', 'save.c', 'schedule.c', 'select.c', 'stages.c', 'step.c')

# A kernel starts with the text of the headers that the interpreter is built from.
prelude = configuration_data()
foreach name, header : {'ORR_NATIVE_TEXT': 'native.h', 'ORR_ELEMENTARY_TEXT': '../elementary.h', 'ORR_VECTOR_TEXT': '../vector.h'}
  text = import('fs').read(header).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  prelude.set(name, '"' + text + '"')
endforeach
prelude.set_quoted('ORR_CPU_FAMILY', host_machine.cpu_family())
configure_file(output: 'prelude.h', configuration: prelude)
vector_sources += files('machine.c')
