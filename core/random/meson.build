sources += files('distributions.c', 'draws.c', 'sampler.c', 'stream.c', 'ziggurat.c')
