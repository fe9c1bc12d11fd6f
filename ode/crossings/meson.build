sources += files('crossing.c', 'polynomial_roots.c', 'thresholds.c')
