# A child may be finer than its parent; rows keep the parent's step.
# expect: fast.total@2 = 1.9
# expect: seen@2 = 1.9
# expect: fast.back@2 = 1.9
# expect: fast.t.count = 30
# expect: work steps = 30
duration: 3
init: none
operators:
  - {id: seen, op: expression, value: fast.total}
environments:
  fast:
    dt: 100ms
    operators:
      - {id: t, op: clock}
      - {id: total, op: integrator, inputs: {u: t}}
      - {id: back, op: expression, value: seen}
