sources += files('api.c', 'compile.c', 'families.c', 'flow.c', 'state.c', 'work.c')
