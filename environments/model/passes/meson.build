sources += files('passes.c', 'remains.c')
