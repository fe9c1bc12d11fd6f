sources += files('compile.c', 'families.c')
