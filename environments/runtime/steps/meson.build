sources += files(
  'assign.c',
  'branches.c',
  'deadlock.c',
  'failures.c',
  'processes.c',
  'record.c',
  'resources.c',
  'script.c',
  'stores.c',
  'waits.c',
)
