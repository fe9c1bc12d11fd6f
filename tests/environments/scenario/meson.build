suites += {
  'scenario_reading': files('helpers.c', 'test_reading.c'),
  'scenario_templates': files('helpers.c', 'test_templates.c'),
  'scenario_tables': files('helpers.c', 'test_tables.c'),
  'scenario_library': files('helpers.c', 'running.c', 'test_library.c'),
  'scenario_arrays': files('helpers.c', 'test_arrays.c'),
  'scenario_ports': files('helpers.c', 'running.c', 'test_ports.c'),
  'scenario_settings': files('helpers.c', 'running.c', 'test_settings.c'),
  'scenario_shapes': files('test_shapes.c'),
  'scenario_schedule': files('helpers.c', 'running.c', 'test_schedule.c'),
  'scenario_homeostat': files('helpers.c', 'running.c', 'test_homeostat.c'),
  'scenario_tuning': files('helpers.c', 'running.c', 'test_tuning.c'),
  'scenario_plans': files('helpers.c', 'running.c', 'test_plans.c'),
}
