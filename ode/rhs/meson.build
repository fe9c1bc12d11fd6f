sources += files('rates.c', 'rhs.c', 'roots.c')
