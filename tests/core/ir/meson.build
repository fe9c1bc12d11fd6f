suites += {'ir': files('test_ir.c')}
