project(
  'orrery',
  'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

# Contraction would make results depend on the CPU.
exact_arithmetic = ['-ffp-contract=off']
add_project_arguments(
  exact_arithmetic,
  '-D_GNU_SOURCE',
  '-DORR_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-fno-math-errno',
    '-fno-semantic-interposition',
    '-Wshadow',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wwrite-strings',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

public_deps = [
  dependency('glib-2.0', version: '>=2.72', include_type: 'system'),
  dependency('gsl'),
  cc.find_library('m'),
]
private_deps = [
  dependency('gio-2.0', include_type: 'system'),
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  dependency('sleef'),
  dependency('threads'),
]
public_include = include_directories('include')
internal_include = include_directories('.', 'include')

# Each folder adds its files to `sources`, and what they need to `private_deps`.
sources = []
vector_sources = []
subdir('core')
subdir('events')
subdir('ode')
subdir('environments')

# The vector code is built for each width, and one is chosen at run time.
widths = {'1': [], '2': []}
if host_machine.cpu_family() == 'x86_64'
  fma = dependency('sleef').version().version_compare('>=4') ? ['-mfma'] : [] # its header needs that
  widths += {'4': ['-mavx2'] + fma, '8': fma + ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']}
endif
# With a sanitizer's checks in it, unrolled code takes many minutes to compile.
rolled = get_option('b_sanitize') == 'none' ? [] : ['-DORR_ROLLED']
foreach width, flags : widths
  machine = static_library(
    'machine_' + width,
    vector_sources,
    c_args: flags + rolled + ['-fno-trapping-math', '-DWIDTH=' + width, '-DFLAGS="' + ' '.join(flags) + '"'],
    include_directories: internal_include,
    dependencies: public_deps + [dependency('sleef')],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
  private_deps += declare_dependency(link_with: machine)
endforeach

liborrery = both_libraries(
  'orrery',
  sources,
  include_directories: internal_include,
  dependencies: public_deps + private_deps,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: not get_option('wheel'),
)
orrery_dep = declare_dependency(
  link_with: liborrery.get_static_lib(),
  include_directories: public_include,
  compile_args: exact_arithmetic,
  dependencies: public_deps,
)
meson.override_dependency('orrery', orrery_dep)

# A wheel has only the Python package and the command.
if not get_option('wheel')
  install_subdir('include/orrery', install_dir: get_option('includedir'))
  import('pkgconfig').generate(
    liborrery,
    description: 'Simulation of systems that are part queue, part physics and part control loop',
    requires: ['glib-2.0', 'gsl'],
    libraries: '-lm',
    extra_cflags: exact_arithmetic,
  )
endif

subdir('cli')
if get_option('python') or get_option('wheel')
  subdir('python/orrery')
endif
if not meson.is_subproject() and not get_option('wheel')
  subdir('examples')
  subdir('tests')
endif
