sources += files('coarse.c', 'length.c', 'population.c', 'rules.c', 'transfer.c', 'values.c')
