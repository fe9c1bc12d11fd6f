suites += {'statistics': files('test_statistics.c')}
