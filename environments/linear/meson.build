sources += files('equations.c', 'evaluator.c', 'response.c', 'state_space.c')
