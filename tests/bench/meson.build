workloads = []
# A line for each file of workloads.
workloads += files('thermostats.c', 'smooth.c')
workloads += files('runs.c')
workloads += files('loops.c')
workloads += files('queues.c', 'scenario_queues.c', 'hard_queues.c')
workloads += files('settle.c')
workloads += files('library.c')
workloads += files('trees.c')

orrery_bench = executable(
  'orrery-bench',
  'main.c',
  workloads,
  c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  dependencies: orrery_dep,
)
