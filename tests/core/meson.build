suites += {'arena': files('test_arena.c'), 'spec': files('test_spec.c'), 'state': files('test_state.c')}
suites += {'memory': files('test_memory.c'), 'sparse': files('test_sparse.c')}
subdir('ir')
subdir('expr')
subdir('operators')
subdir('engine')
subdir('random')
subdir('stats')
