sources += files('adoption.c', 'image.c', 'load.c', 'load_tasks.c', 'renumber.c')
