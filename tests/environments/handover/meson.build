suites += {'handover': files('handover.c')}
