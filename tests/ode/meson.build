suites += {'ode_stepper': files('test_stepper.c'), 'ode_tools': files('test_tools.c')}
