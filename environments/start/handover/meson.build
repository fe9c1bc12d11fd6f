sources += files('clock.c', 'coarse.c', 'population.c', 'rules.c', 'stamps.c', 'transfer.c', 'values.c')
