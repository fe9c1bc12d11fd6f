sources += files(
  'changes.c',
  'conditions.c',
  'coupling.c',
  'idle_period.c',
  'launch.c',
  'names.c',
  'records.c',
  'results.c',
  'run.c',
  'team.c',
  'values.c',
)
subdir('continuous')
subdir('loop')
subdir('steps')
