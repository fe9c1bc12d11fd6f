sources += files('api.c', 'compile.c', 'families.c', 'flow.c', 'lanes.c', 'state.c', 'work.c')
