sources += files('equations.c', 'evaluator.c', 'response.c', 'slides.c', 'state_space.c')
