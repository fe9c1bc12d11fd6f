suites += {
  'experiment': files('test_experiment.c'),
  'experiment_from_c': files('test_from_c.c'),
  'experiment_studies': files('test_studies.c'),
  'experiment_threads': files('test_threads.c', 'transcript.c'),
}

mpirun = find_program('mpirun', required: get_option('mpi'))
mpi_env = {}
if mpi.found() and mpirun.found()
  # Shared memory and loopback only.
  mpi_env = {
    'MPIRUN': mpirun.full_path(),
    'OMPI_MCA_pml': 'ob1',
    'OMPI_MCA_btl': 'self,vader',
    'OMPI_MCA_btl_vader_single_copy_mechanism': 'none',
    'OMPI_MCA_oob_tcp_if_include': 'lo',
    'OMPI_MCA_plm': 'isolated',
    'OMPI_ALLOW_RUN_AS_ROOT': '1',
    'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
  }
  test(
    'ranks',
    mpirun,
    args: ['--oversubscribe', '--host', 'localhost', '-n', '3', executable('ranks', 'ranks.c', 'transcript.c', dependencies: orrery_dep)],
    env: mpi_env + {'ASAN_OPTIONS': 'detect_leaks=0'}, # Open MPI does not free all its memory
    suite: 'library',
    timeout: 300,
  )
endif
