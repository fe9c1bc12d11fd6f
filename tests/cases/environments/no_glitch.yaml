# Conditions see the signals of a tick, and the assignments of a step, all at once.
# expect: n.final = 0
duration: 10
init: none
variables: {n: 0, p: 0, q: 0}
operators: [{id: a, op: clock}, {id: b, op: expression, value: a + 0}]
continuous: {x: {initial: 0, rate: 0}, y: {initial: 0, rate: 0}}
processes:
  s: {start: 2, steps: [set: {p: 1, q: 1}, wait: 1, set: {x: 1, y: 1}]}
triggers:
  - {when: abs(a - b) > 0.5 and time > 1, do: [set: {n: n + 1}]}
  - {when: abs(a - b) > 0.5, do: [set: {n: n + 10}]}
  - {when: abs(p - q) > 0.5 and time > 1, do: [set: {n: n + 100}]}
  - {when: abs(x - y) > 0.5, do: [set: {n: n + 1000}]}
