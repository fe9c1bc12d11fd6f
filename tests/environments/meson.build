suites += {
  'compile': files('test_compile.c'),
  'forgery': files('test_forgery.c', 'c_model.c', 'random_model.c'),
  'fork': files('test_fork.c'),
  'hierarchy': files('test_hierarchy.c'),
  'host_threads': files('test_host.c'),
  'invariants_threads': files('test_invariants.c', 'random_model.c'),
  'long_runs': files('test_long_runs.c', 'random_model.c'),
  'loop': files('test_loop.c'),
  'migration': files('test_migration.c'),
  'reheat': files('test_reheat.c'),
  'samples': files('test_samples.c', 'c_model.c'),
  'snapshot': files('test_snapshot.c'),
  'steer': files('test_steer.c', 'random_model.c', 'continuous/mixed_model.c'),
}
subdir('steps')
subdir('linear')
subdir('steady')
subdir('handover')
subdir('continuous')
subdir('scenario')
subdir('experiment')
