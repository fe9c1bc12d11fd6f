sources += files('namespace.c')
