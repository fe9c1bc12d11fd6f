sources += files('histogram.c', 'inference.c', 'moments.c', 'sketch.c')
