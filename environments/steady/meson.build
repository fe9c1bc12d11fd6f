sources += files(
  'evaluate.c',
  'network.c',
  'partition.c',
  'refusal.c',
  'relax.c',
  'settle.c',
  'sparse.c',
  'stability.c',
  'steady.c',
  'step.c',
  'stride.c',
  'transit.c',
)
