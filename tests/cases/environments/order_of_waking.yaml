# Those that one tick wakes run in the order in which they began to wait.
# expect: last.final = 1
duration: 6
init: none
variables: {last: 0}
operators: [{id: t, op: clock}, {id: u, op: clock}]
processes:
  p: {start: 0, steps: [until: u >= 3, set: {last: 2}]}
  q: {start: 1, steps: [until: t >= 3, set: {last: 1}]}
