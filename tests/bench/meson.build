workloads = []
# A line for each file of workloads.
workloads += files('runs.c')
workloads += files('loops.c')
workloads += files('queues.c', 'scenario_queues.c', 'hard_queues.c')
workloads += files('settle.c')

orrery_bench = executable('orrery-bench', 'main.c', workloads, dependencies: orrery_dep)
