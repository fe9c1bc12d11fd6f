sources += files(
  'compiler.c',
  'definitions.c',
  'discrete.c',
  'expression.c',
  'formula.c',
  'launch_plan.c',
  'model.c',
  'outputs.c',
  'plant_part.c',
  'settings.c',
  'symbols.c',
)
subdir('conditions')
subdir('continuous')
subdir('passes')
subdir('steps')
