sources += files(
  'blends.c',
  'calls.c',
  'compile.c',
  'families.c',
  'sampled_blends.c',
  'sampled_unknowns.c',
  'stepwise.c',
  'sums.c',
  'unknowns.c',
)
