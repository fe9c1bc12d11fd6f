suites += {'compile': files('test_compile.c'), 'loop': files('test_loop.c')}
subdir('steps')
subdir('steady')
subdir('handover')
subdir('continuous')
subdir('scenario')
subdir('experiment')
