suites += {}
subdir('steps')
subdir('steady')
subdir('handover')
subdir('continuous')
subdir('scenario')
subdir('experiment')
