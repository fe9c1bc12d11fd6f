foreach name : ['bank', 'furnace', 'harbour', 'planner', 'reheat', 'soaking_pits']
  executable(name, name + '.c', dependencies: orrery_dep)
endforeach
