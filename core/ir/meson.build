sources += files('derive.c', 'elementary.c', 'evaluate.c', 'interval.c', 'ir.c', 'program.c', 'spread.c', 'walk.c')
