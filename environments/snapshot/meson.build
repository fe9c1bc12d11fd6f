sources += files('fingerprint.c', 'migration.c', 'saved_run.c', 'saved_spec.c', 'snapshot.c')
private_deps += dependency('zlib')
