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
