sources += files('hooks.c', 'launch.c', 'loop.c', 'rows.c', 'teams.c')
