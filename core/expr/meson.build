sources += files(
  'functions.c',
  'names.c',
  'parse.c',
  'reductions.c',
  'sets.c',
  'subscripts.c',
  'translate.c',
  'words.c',
)
