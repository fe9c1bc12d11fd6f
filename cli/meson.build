add_languages('cpp', native: false) # for number.cpp alone

# Plain `hdf5` may be the MPI build.
hdf5 = dependency('hdf5-serial', 'hdf5', version: '>=1.10.7', required: get_option('hdf5'), include_type: 'system')

page = import('gnome').compile_resources(
  'page_resources',
  'report/page.gresource.xml',
  source_dir: 'report',
  c_name: 'orr_page',
)

orrery = executable(
  'orrery',
  files(
    'csv.c',
    'folder.c',
    'interrupt.c',
    'journal.c',
    'json.c',
    'main.c',
    'number.cpp',
    'options.c',
    'output.c',
    'report/report.c',
    'report/trends.c',
    'results.c',
    'run.c',
    'summary.c',
    'table.c',
    'terminal.c',
    'truth.c',
  ),
  hdf5.found() ? files('hdf5_header.c') : [],
  page,
  c_args: '-DORR_HAVE_HDF5=@0@'.format(hdf5.found().to_int()),
  cpp_args: '-DFMT_HEADER_ONLY',
  dependencies: [
    orrery_dep,
    dependency('fmt', version: '>=8', include_type: 'system').partial_dependency(compile_args: true, includes: true),
    dependency('gio-2.0', include_type: 'system'),
    dependency('zlib'),
    hdf5,
  ],
  override_options: 'cpp_std=c++17',
  install: true,
)
install_man('orrery.1')
