suites += {'steps': files('test_steps.c')}
