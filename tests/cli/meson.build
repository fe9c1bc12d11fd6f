# The first Python that has pytest. Debian's own comes first, since it has the packaged modules.
python = disabler()
foreach candidate : ['/usr/bin/python3', 'python3']
  found = find_program(candidate, required: false)
  if found.found() and run_command(found, '-c', 'import pytest', check: false).returncode() == 0
    python = found
    break
  endif
endforeach
assert(not is_disabler(python) or not get_option('auto_features').enabled(), 'the tests need pytest')
pytest = ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider']
command_env = {
  'ORRERY': orrery.full_path(),
  'PYTHONDONTWRITEBYTECODE': '1',
  'XDG_CACHE_HOME': meson.project_build_root() / 'tests' / 'cache',
}

foreach name : ['command', 'coverage', 'expect', 'outputs', 'records', 'report', 'resume', 'sweeps', 'time_stamps',
                'truth', 'what_if']
  test(
    name,
    python,
    args: pytest + files('test_@0@.py'.format(name)),
    env: command_env + mpi_env,
    depends: orrery,
    suite: 'cli',
    timeout: 600,
  )
endforeach

if fmt.found()
  libc_printer = static_library(
    'libc_printer',
    '../../cli/common/number_libc.c',
    c_args: '-Dcli_number_write=libc_number_write',
    dependencies: orrery_dep,
  )
  numbers = executable(
    'numbers',
    'test_numbers.c',
    include_directories: internal_include,
    link_with: [suite_main, libc_printer],
    dependencies: [orrery_dep, number_printer, check],
  )
  test('numbers', numbers, suite: 'cli')
endif
