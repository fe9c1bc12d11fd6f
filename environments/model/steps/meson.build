sources += files(
  'assign.c',
  'branches.c',
  'calls.c',
  'codegen.c',
  'processes.c',
  'record.c',
  'resources.c',
  'script.c',
  'stores.c',
  'table.c',
  'waits.c',
)
