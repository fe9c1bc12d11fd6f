sources += files('derive.c', 'evaluate.c', 'interval.c', 'ir.c', 'program.c', 'spread.c', 'table_index.c', 'signs.c', 'walk.c')
