checker = find_program('python3', required: false, disabler: true)
foreach folder : ['arrays', 'continuous', 'delays', 'implicit', 'sliding', 'environments', 'events', 'homeostat', 'input', 'library', 'plant', 'runs', 'scales', 'steady', 'tables']
  test(
    'cases-' + folder,
    checker,
    args: [files('check.py'), '--invariants', orrery, meson.current_source_dir() / folder],
    env: command_env,
    suite: 'cases',
    timeout: 600,
  )
endforeach
