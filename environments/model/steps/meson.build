sources += files(
  'assign.c',
  'coder.c',
  'control.c',
  'flow.c',
  'resources.c',
  'script.c',
  'stores.c',
  'table.c',
  'waits.c',
)
