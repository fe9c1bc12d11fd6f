sources += files(
  'assign.c',
  'branches.c',
  'codegen.c',
  'processes.c',
  'resources.c',
  'script.c',
  'stores.c',
  'table.c',
  'waits.c',
)
