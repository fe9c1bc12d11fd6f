examples = {}
names = []

foreach name : names
  examples += {name: executable(name, name + '.c', dependencies: orrery_dep)}
endforeach
