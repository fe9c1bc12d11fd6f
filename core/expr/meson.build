sources += files('functions.c', 'parse.c', 'words.c')
