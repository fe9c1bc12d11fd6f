sources += files('blends.c', 'calls.c', 'compile.c', 'families.c', 'sums.c', 'unknowns.c')
