foreach name : ['environments', 'examples', 'host', 'run', 'truth']
  test(
    'python-' + name,
    host_python,
    args: pytest + files('test_package_@0@.py'.format(name)),
    env: command_env + {'PYTHONPATH': meson.project_build_root() / 'python'},
    depends: [orrery, python_package],
    suite: 'python',
    timeout: 600,
  )
endforeach
