sources += files(
  'builder.c',
  'continuous.c',
  'current.c',
  'env.c',
  'handover.c',
  'linear.c',
  'model.c',
  'plant.c',
  'quantities.c',
  'record.c',
  'snapshot.c',
  'table.c',
)
