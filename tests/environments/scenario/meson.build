suites += {
  'scenario_reading': files('helpers.c', 'test_reading.c'),
  'scenario_templates': files('helpers.c', 'test_templates.c'),
  'scenario_tables': files('helpers.c', 'test_tables.c'),
  'scenario_library': files('helpers.c', 'running.c', 'test_library.c'),
  'scenario_plans': files('helpers.c', 'running.c', 'test_plans.c'),
}
