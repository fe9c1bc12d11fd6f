sources += files('look.c', 'refusal.c', 'settle.c', 'stability.c', 'steady.c', 'stepping.c')
vector_sources += files('march.c')
