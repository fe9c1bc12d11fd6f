host_python = import('python').find_installation(modules: 'cffi')
package = [
  '__init__.py',
  '_calls.py',
  '_environment.py',
  '_errors.py',
  '_experiment.py',
  '_frames.py',
  '_lanes.py',
  '_linear.py',
  '_live.py',
  '_native.pyi',
  '_result.py',
  '_source.py',
  '_tables.py',
  '_truth.py',
  'py.typed',
]

wrappers = static_library(
  'wrappers',
  custom_target(
    input: ['../native/generate.py', '../native/native.cdef'],
    output: 'native.c',
    command: [host_python, '@INPUT@', '@OUTPUT@'],
  ),
  include_directories: '../native',
  dependencies: [command_dep, host_python.dependency(include_type: 'system')],
  override_options: 'warning_level=0',
  c_args: ['-Wno-missing-prototypes', '-Wno-shadow', '-Wno-undef'],
  pic: true,
)

# It has its own copy of the library, and exports none of that.
native = host_python.extension_module(
  '_native',
  files('../native/columns.c', '../native/files.c', '../native/gather.c', '../native/interrupt.c'),
  objects: wrappers.extract_all_objects(recursive: false),
  dependencies: command_dep,
  link_args: '-Wl,--exclude-libs,ALL',
  gnu_symbol_visibility: 'hidden',
  subdir: 'orrery',
  install: get_option('wheel'),
)

if get_option('wheel')
  host_python.install_sources(package, pure: false, subdir: 'orrery')
else
  # With these beside the module, PYTHONPATH=BUILD/python finds the package.
  python_package = [native]
  foreach name : package
    python_package += custom_target(input: name, output: name, command: ['cp', '@INPUT@', '@OUTPUT@'], build_by_default: true)
  endforeach
  alias_target('python-package', python_package)
endif
