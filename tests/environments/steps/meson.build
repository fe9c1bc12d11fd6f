suites += {'steps': files('test_steps.c'), 'crowds': files('test_crowds.c')}
