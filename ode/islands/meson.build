sources += files(
  'assembly.c',
  'guards.c',
  'partition.c',
  'prefetch.c',
  'progress.c',
  'pulses.c',
  'resting.c',
  'schedule.c',
  'subsystems.c',
)
