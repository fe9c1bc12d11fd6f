sources += files('crossing.c', 'guards.c', 'polynomial_roots.c')
