# {fmt} prints numbers faster than the C library does, but it needs a C++ compiler.
has_cpp = add_languages('cpp', native: false, required: get_option('fmt'))
fmt = dependency('fmt', version: '>=8', include_type: 'system', required: get_option('fmt').require(has_cpp))
number_printer = declare_dependency(sources: files('common/number_libc.c'))
if fmt.found()
  number_printer = declare_dependency(
    link_with: static_library(
      'number_fmt',
      'common/number_fmt.cpp',
      cpp_args: '-DFMT_HEADER_ONLY',
      include_directories: public_include,
      dependencies: [public_deps, fmt.partial_dependency(compile_args: true, includes: true)],
      override_options: 'cpp_std=c++17',
    ),
  )
endif

# Plain `hdf5` may be the MPI build.
hdf5 = dependency('hdf5-serial', 'hdf5', version: '>=1.10.7', required: get_option('hdf5'), include_type: 'system')

page = import('gnome').compile_resources(
  'page_resources',
  'report/page/page.gresource.xml',
  source_dir: 'report/page',
  c_name: 'cli_page',
)

# The Python package shows the same table and report.
command = static_library(
  'command',
  files(
    'check.c',
    'common/io_error.c',
    'common/options.c',
    'common/results.c',
    'folder.c',
    'formats/columns.c',
    'formats/csv.c',
    'formats/events.c',
    'formats/json_values.c',
    'formats/records.c',
    'formats/runs.c',
    'formats/series.c',
    'formats/summary.c',
    'formats/timeline.c',
    'formats/truth.c',
    'formats/verdicts.c',
    'interrupt.c',
    'journal.c',
    'linearize.c',
    'operand.c',
    'output.c',
    'plan.c',
    'report/bands.c',
    'report/event_log.c',
    'report/figures.c',
    'report/hand_over.c',
    'report/matrix.c',
    'report/payload.c',
    'report/report.c',
    'report/structure.c',
    'report/trend.c',
    'run.c',
    'table.c',
    'terminal.c',
    'verdict_table.c',
    'writers.c',
  ),
  hdf5.found() ? files('formats/hdf5_header.c') : [],
  page,
  c_args: '-DCLI_HAVE_HDF5=@0@'.format(hdf5.found().to_int()),
  dependencies: [
    orrery_dep,
    number_printer,
    dependency('gio-2.0', include_type: 'system'),
    dependency('zlib'),
    hdf5,
  ],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
command_dep = declare_dependency(link_with: command, include_directories: '.', dependencies: orrery_dep)
orrery = executable('orrery', 'main.c', dependencies: command_dep, install: true)
if not get_option('wheel')
  install_man('orrery.1')
endif
