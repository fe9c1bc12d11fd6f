sources += files('rates.c', 'rhs.c')
