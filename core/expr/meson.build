sources += files(
  'draws.c',
  'functions.c',
  'names.c',
  'parse.c',
  'reductions.c',
  'subscripts.c',
  'tables.c',
  'translate.c',
  'words.c',
)
