sources += files('derive.c', 'evaluate.c', 'interval.c', 'ir.c', 'program.c', 'spread.c', 'walk.c')
