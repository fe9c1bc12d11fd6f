suites += {
  'experiment': files('test_experiment.c'),
  'experiment_threads': files('test_threads.c', 'transcript.c'),
}

mpirun = find_program('mpirun', required: false)
if mpi.found() and mpirun.found()
  test(
    'ranks',
    mpirun,
    args: ['--oversubscribe', '--host', 'localhost', '-n', '3', executable('ranks', 'ranks.c', 'transcript.c', dependencies: orrery_dep)],
    # Shared memory and loopback only. Open MPI does not free all its memory.
    env: {
      'OMPI_MCA_pml': 'ob1',
      'OMPI_MCA_btl': 'self,vader',
      'OMPI_MCA_btl_vader_single_copy_mechanism': 'none',
      'OMPI_MCA_oob_tcp_if_include': 'lo',
      'OMPI_MCA_plm': 'isolated',
      'OMPI_ALLOW_RUN_AS_ROOT': '1',
      'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
      'ASAN_OPTIONS': 'detect_leaks=0',
    },
    suite: 'library',
    timeout: 300,
  )
endif
