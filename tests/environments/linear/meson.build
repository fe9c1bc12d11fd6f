suites += {'linear': files('test_linear.c')}
