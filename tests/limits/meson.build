test(
  'limits',
  python,
  args: pytest + files('test_limits.py'),
  env: command_env,
  depends: orrery,
  suite: 'project',
  timeout: 1200,
)
