sources += files('coarse.c', 'length.c', 'rules.c', 'transfer.c', 'values.c')
