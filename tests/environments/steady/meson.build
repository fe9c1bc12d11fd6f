suites += {'steady': files('test_steady.c'), 'steady_random_plants': files('test_random_plants.c')}
