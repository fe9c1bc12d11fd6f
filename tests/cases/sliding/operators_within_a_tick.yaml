# Operators see this tick's signal in what a slide blends. The spill is 1, so its weight is 0.01.
# The block sticks against a push of 0.5.
# expect: sum@3 = 31 +- 1e-9
# expect: share@3 = 0.3 +- 1e-9
# expect: root@3 = 5.5364708618 +- 1e-9
# expect: brake@3 = 15 +- 1e-9
# expect: flag@1 = 0 +- 0
# expect: flag@2 = 1 +- 0
duration: 4
init: none
operators:
  - {id: base, op: expression, value: 10 * time}
  - {id: sum, op: bias, inputs: {u: total}}
  - {id: share, op: bias, inputs: {u: carried}}
  - {id: root, op: bias, inputs: {u: bent}}
  - {id: brake, op: bias, inputs: {u: held}}
  - {id: flag, op: bias, inputs: {u: passed}}
continuous:
  level: {initial: 1, rate: 1 - spill}
  v: {initial: 0, rate: 0.5 - sign(v)}
equations:
  spill: if(level >= 1, 100, 0)
  total: base + spill
  carried: if(level >= 1, base, 0)
  bent: sqrt(base + spill)
  held: if(v > 0, base, if(v < 0, -base, 0))
  passed: if(base > 15 * level, 1, 0)
output: {every: 1}
