sources += files('coarse.c', 'population.c', 'rules.c', 'transfer.c', 'values.c')
