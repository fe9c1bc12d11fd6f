mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
private_deps += mpi
sources += files(
  'adapt.c',
  'aggregator.c',
  'collect.c',
  'design.c',
  'domain.c',
  'drift.c',
  'experiment.c',
  'groups.c',
  'message.c',
  'outcome.c',
  'pool.c',
  'recorder.c',
  'reorder_buffer.c',
  'results.c',
  'save.c',
  'sharing.c',
  'thread_pool.c',
  'what_if.c',
  'worker.c',
  mpi.found() ? 'ranks.c' : 'no_ranks.c',
)
