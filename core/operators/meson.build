sources += files(
  'algebra.c',
  'builder.c',
  'control.c',
  'custom.c',
  'declare.c',
  'dynamics.c',
  'graph.c',
  'linear.c',
  'order.c',
  'read.c',
  'refine.c',
  'sources.c',
)
