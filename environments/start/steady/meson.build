sources += files(
  'continuation.c',
  'refusal.c',
  'settle.c',
  'solver.c',
  'stability.c',
  'steady.c',
  'stepping.c',
)
sources += files('../../api/linear.c', '../../linear/equations.c', '../../linear/evaluator.c', '../../linear/response.c', '../../linear/state_space.c')
