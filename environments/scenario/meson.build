library_yaml = import('fs').read('process_library.yaml')
sources += configure_file(
  input: 'library_text.c.in',
  output: 'library_text.c',
  configuration: {'TEXT': library_yaml.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')},
)
sources += files(
  'actions.c',
  'arguments.c',
  'build.c',
  'cell.c',
  'check.c',
  'csv_columns.c',
  'csv_layout.c',
  'describe.c',
  'distribution_map.c',
  'expand.c',
  'files.c',
  'keys.c',
  'library.c',
  'names.c',
  'override.c',
  'plans.c',
  'regimes.c',
  'schema.c',
  'tables.c',
  'tree.c',
  'wiring.c',
  'words.c',
  'yaml_reader.c',
)
private_deps += [dependency('yaml-0.1'), cc.find_library('csv', has_headers: 'csv.h')]
