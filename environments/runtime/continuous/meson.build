sources += files('blends.c', 'callbacks.c', 'flow.c', 'lanes.c', 'state.c', 'stepwise.c', 'work.c')
