suites += {
  'steady': files('test_steady.c'),
  'steady_lanes': files('test_lanes.c', '../experiment/transcript.c'),
  'steady_random_flows': files('test_random_flows.c'),
  'steady_random_plants': files('test_random_plants.c'),
  'steady_rest_points': files('test_rest_points.c'),
}
