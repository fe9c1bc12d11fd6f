# A loop with a state in it is the same as with an equation: x doubles on each tick. One without reads the
# unknown from before the tick, so `count` rises by 1, while an operator outside that loop sees the new value.
# expect: x@5 = 32 +- 1e-6
# expect: count@5 = 6 +- 1e-7
# expect: seen@5 = 6 +- 1e-7
duration: 6
dt: 1
init: none
operators:
  - {id: x, op: integrator, initial: 1, inputs: {u: z}}
  - {id: count, op: expression, value: "if(time > 0, y, 0) + 1"}
  - {id: seen, op: bias, offset: 0, inputs: {u: y}}
unknowns:
  z: {zero: z - x}
  y: {zero: y - count}
output: {every: 1}
