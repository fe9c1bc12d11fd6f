subdir('handover')
subdir('steady')
