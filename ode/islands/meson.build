sources += files(
  'alarms.c',
  'assembly.c',
  'binding.c',
  'network.c',
  'network_state.c',
  'partition.c',
  'parts.c',
  'prefetch.c',
  'progress.c',
)
