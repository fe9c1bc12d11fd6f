sources += files('conditions.c', 'gates.c')
