sources += files('curve.c', 'envelope.c', 'explicit.c', 'gsl.c', 'radau.c', 'stepper.c')
