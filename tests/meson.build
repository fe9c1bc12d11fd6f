check = dependency('check', required: get_option('tests'), include_type: 'system')
if not check.found()
  subdir_done()
endif

# Each folder adds {name: files} to `suites`; the suite is built as tests/NAME.
suites = {}
subdir('core')
subdir('events')
subdir('ode')
subdir('environments')

suite_main = static_library('suite_main', 'main.c', dependencies: check)
foreach name, suite_files : suites
  program = executable(
    name,
    suite_files,
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    include_directories: internal_include,
    link_with: suite_main,
    dependencies: [orrery_dep, check] + private_deps,
    override_options: 'optimization=1',
  )
  test(name, program, suite: 'library', timeout: 600, env: {'XDG_CACHE_HOME': meson.current_build_dir() / 'cache'})
endforeach

subdir('cli')
subdir('cases')
subdir('limits')
if get_option('python')
  subdir('python')
endif
subdir('project')
subdir('release')
subdir('bench')
subdir('fuzz')
