# What compiles programs against the library is in the suite `packaging`.
foreach name, suite : {'layers': 'project', 'scenarios': 'project', 'examples': 'project', 'install': 'packaging'}
  test(
    name,
    python,
    args: pytest + files('test_@0@.py'.format(name)),
    env: command_env,
    depends: orrery,
    suite: suite,
    timeout: 1200,
  )
endforeach

manual = pytest + files('test_manual.py') + ['-k']
test(
  'manual',
  python,
  args: manual + ['not test_programs and not test_python_sessions'],
  env: command_env + mpi_env,
  depends: orrery,
  suite: 'project',
  timeout: 1200,
)
test(
  'manual-c',
  python,
  args: manual + ['test_programs'],
  env: command_env,
  depends: [orrery, liborrery.get_shared_lib()],
  suite: 'packaging',
  timeout: 600,
)
if get_option('python')
  test(
    'manual-python',
    host_python,
    args: manual + ['test_python_sessions'],
    env: command_env + {'PYTHONPATH': meson.project_build_root() / 'python'},
    depends: [orrery, python_package],
    suite: 'python',
    timeout: 600,
  )
endif
