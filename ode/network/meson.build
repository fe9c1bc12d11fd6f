sources += files('alarms.c', 'binding.c', 'state.c')
