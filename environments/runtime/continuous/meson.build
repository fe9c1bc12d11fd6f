sources += files('callbacks.c', 'flow.c', 'lanes.c', 'state.c', 'work.c')
