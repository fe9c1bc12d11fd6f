sources += files('distributions.c', 'draws.c', 'sampler.c', 'stream.c', 'truncated.c', 'ziggurat.c')
