examples = {}
names = []
names += ['planner', 'reheat']
names += ['furnace']
names += ['bank', 'harbour', 'soaking_pits']

foreach name : names
  examples += {name: executable(name, name + '.c', dependencies: orrery_dep)}
endforeach
