sources += files('code.c', 'layout.c', 'transfer.c')
vector_sources += files('stepping.c')
