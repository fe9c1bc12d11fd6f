sources += files(
  'changes.c',
  'conditions.c',
  'coupling.c',
  'idle_period.c',
  'launch.c',
  'loop.c',
  'rows.c',
  'run.c',
  'team.c',
)
subdir('continuous')
