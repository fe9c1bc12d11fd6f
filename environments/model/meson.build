sources += files(
  'agenda.c',
  'compile.c',
  'definitions.c',
  'discrete.c',
  'formula.c',
  'model.c',
  'outputs.c',
  'plant_part.c',
  'quantities.c',
  'settings.c',
  'symbols.c',
)
subdir('continuous')
subdir('steps')
