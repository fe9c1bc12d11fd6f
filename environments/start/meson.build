sources += files('coarse_start.c', 'compile.c', 'saved_start.c', 'start.c', 'warm_up_length.c')
subdir('handover')
subdir('steady')
