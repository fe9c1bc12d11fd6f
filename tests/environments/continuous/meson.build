suites += {'continuous': files('test_scenarios.c'), 'continuous_callbacks': files('test_callbacks.c')}
