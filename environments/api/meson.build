sources += files('continuous.c', 'current.c', 'env.c', 'plant.c')
