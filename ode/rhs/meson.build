sources += files('rates.c', 'rhs.c', 'two_sided.c')
