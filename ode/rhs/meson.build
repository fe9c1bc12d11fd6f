sources += files('rates.c', 'rhs.c', 'root_finder.c', 'two_sided.c')
