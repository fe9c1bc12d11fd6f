sources += files('advance.c', 'ahead.c', 'draft.c', 'emit.c', 'emit_stages.c', 'engine.c', 'kernel.c', 'lanes.c', 'lines.c', 'lower.c', 'module.c', 'parameters.c', 'plan.c', 'save.c', 'schedule.c', 'serve.c', 'stages.c', 'step.c')

# A kernel starts with the text of the headers that the interpreter is built from.
prelude = configuration_data()
foreach name, header : {'ORR_NATIVE_TEXT': 'native.h', 'ORR_ELEMENTARY_TEXT': 'elementary.h', 'ORR_VECTOR_TEXT': 'vector.h'}
  text = import('fs').read(header).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  prelude.set(name, '"' + text + '"')
endforeach
prelude.set_quoted('ORR_CPU_FAMILY', host_machine.cpu_family())
configure_file(output: 'prelude.h', configuration: prelude)

# The vector code is built for each width, and one is chosen at run time.
widths = {'1': [], '2': []}
if host_machine.cpu_family() == 'x86_64'
  widths += {'4': ['-mavx2'], '8': ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']}
endif
foreach width, flags : widths
  machine = static_library(
    'machine_' + width,
    'machine.c',
    c_args: flags + ['-fno-trapping-math', '-DWIDTH=' + width, '-DFLAGS="' + ' '.join(flags) + '"'],
    include_directories: internal_include,
    dependencies: public_deps + [dependency('sleef')],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
  private_deps += declare_dependency(link_with: machine)
endforeach
