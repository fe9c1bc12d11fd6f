sources += files('hooks.c', 'loop.c', 'rows.c', 'teams.c')
