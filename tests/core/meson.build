suites += {}
subdir('ir')
subdir('operators')
subdir('engine')
subdir('random')
subdir('stats')
