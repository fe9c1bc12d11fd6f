sources += files('flow.c', 'lanes.c', 'state.c', 'work.c')
