sources += files(
  'changes.c',
  'checks.c',
  'conditions.c',
  'coupling.c',
  'idle_period.c',
  'names.c',
  'records.c',
  'plan_events.c',
  'results.c',
  'run.c',
  'team.c',
  'values.c',
)
subdir('continuous')
subdir('loop')
subdir('steps')
