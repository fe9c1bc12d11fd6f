sources += files(
  'assign.c',
  'branches.c',
  'processes.c',
  'resources.c',
  'script.c',
  'stores.c',
  'waits.c',
)
