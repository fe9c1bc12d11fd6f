suites += {
  'continuous': files('test_scenarios.c'),
  'continuous_callbacks': files('test_callbacks.c'),
  'continuous_families': files('test_families.c'),
  'continuous_lanes_kernel': files('mixed_model.c', 'test_lanes.c'),
  'continuous_ramps': files('test_ramps.c'),
  'continuous_roots': files('test_roots.c'),
  'continuous_scales': files('test_scales.c'),
  'continuous_solver': files('test_solver.c'),
}
