sources += files(
  'continuation.c',
  'refusal.c',
  'settle.c',
  'solver.c',
  'stability.c',
  'steady.c',
  'stepping.c',
)
