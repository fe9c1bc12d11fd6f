# A slow child's operators take their turns on its own steps, and hold between them.
# expect: slow.seen@4 = 0
# expect: slow.seen@9 = 5
# expect: slow.late@4 = 0
# expect: slow.late@14 = 5
# expect: slow.late@15 = 15
# expect: slow.total@10 = 25
# expect: echo@12 = 10
# expect: slow.seen.mean = 7.5
# expect: slow.seen.count = 20
duration: 20
init: none
operators:
  - {id: t, op: clock}
  - {id: echo, op: expression, value: slow.seen}
environments:
  slow:
    dt: 5
    operators:
      - {id: seen, op: expression, value: t}
      - {id: late, op: sum, weights: [1], period: 10, phase: 5, inputs: {in0: t}}
      - {id: total, op: integrator, inputs: {u: t}}
