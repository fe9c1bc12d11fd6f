# What compiles programs against the library is in the suite `packaging`.
foreach name, part : {'release': ['project', 'not test_programs'], 'release-c': ['packaging', 'test_programs']}
  test(
    name,
    python,
    args: pytest + files('test_release.py') + ['-k', part[1]],
    env: command_env,
    depends: [orrery, liborrery.get_shared_lib()],
    suite: part[0],
    timeout: 600,
  )
endforeach
