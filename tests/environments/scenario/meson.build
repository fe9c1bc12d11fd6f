suites += {
  'scenario_reading': files('helpers.c', 'test_reading.c'),
  'scenario_templates': files('helpers.c', 'test_templates.c'),
  'scenario_tables': files('helpers.c', 'test_tables.c'),
}
