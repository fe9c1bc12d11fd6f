sources += files('conditions.c')
