sources += files('derive.c', 'evaluate.c', 'interval.c', 'ir.c', 'program.c', 'table.c', 'walk.c')
