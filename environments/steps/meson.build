sources += files(
  'assign.c',
  'builder.c',
  'control.c',
  'flow.c',
  'resources.c',
  'script.c',
  'stores.c',
  'table.c',
  'waits.c',
)
