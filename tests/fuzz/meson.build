# Only ./dev fuzz builds these, with Clang. Other builds know them for the linters.
wrapped = [
  'g_io_channel_new_file',
  'g_file_set_contents_full',
  'g_find_program_in_path',
  'orr_timeline_run',
  'orr_timeline_run_due',
  'orr_team_advance',
]
fuzz_support = static_library(
  'fuzz_support',
  ['sandbox.c', 'runs.c', 'mutate.c', 'graft.c'],
  include_directories: internal_include,
  dependencies: public_deps + private_deps,
  build_by_default: false,
)
fuzzers = []
foreach name : ['duration', 'expression', 'table', 'scenario', 'snapshot']
  fuzzers += executable(
    'fuzz_' + name,
    name + '.c',
    include_directories: internal_include,
    link_whole: fuzz_support,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=' + ',--wrap='.join(wrapped)],
    dependencies: [orrery_dep] + private_deps,
    build_by_default: false,
  )
endforeach
alias_target('fuzzers', fuzzers)
