mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
private_deps += mpi
sources += files(
  'adapt.c',
  'collect.c',
  'crew.c',
  'domain.c',
  'drift.c',
  'experiment.c',
  'groups.c',
  'ledger.c',
  'message.c',
  'outcome.c',
  'recorder.c',
  'results.c',
  'save.c',
  'spool.c',
  'study.c',
  'worker.c',
  mpi.found() ? 'ranks.c' : 'no_ranks.c',
)
