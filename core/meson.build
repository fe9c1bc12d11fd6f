sources += files('arena.c', 'digraph.c', 'elementary.c', 'error.c', 'json.c', 'memory.c', 'sets.c', 'sparse.c', 'sparse_quads.c', 'spec.c', 'state.c', 'state_variant.c', 'table.c')
private_deps += [cc.find_library('klu'), cc.find_library('btf')] # SuiteSparse has a pkg-config file only from version 7
subdir('ir')
subdir('expr')
subdir('operators')
subdir('engine')
subdir('random')
subdir('stats')
