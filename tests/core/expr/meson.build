suites += {'parse': files('test_parse.c')}
