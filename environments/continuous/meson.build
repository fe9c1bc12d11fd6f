sources += files('api.c', 'compile.c', 'flow.c', 'state.c', 'work.c')
