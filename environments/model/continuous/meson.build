sources += files('calls.c', 'compile.c', 'families.c', 'unknowns.c')
