suites += {'random': files('test_random.c')}
