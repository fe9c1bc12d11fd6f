# Events on a tick precede it, and whatever a signal wakes follows its row.
# expect: before.final = 2
# expect: u@3 = 5
# expect: after.final = 3
# expect: v@3 = 0
# expect: v@3.5 = 1
# expect: w@3.5 = 0
# expect: w@4 = 1
# expect: between.final = 3
# expect: again.final = 3
duration: 6
init: none
variables: {v: 0}
output: {every: 0.5}
operators:
  - {id: t, op: clock}
  - {id: u, op: schedule, value: 0}
  - {id: w, op: expression, value: v}
processes:
  early: {start: 3, steps: [tally: {before: t}, set: {u: 5}]}
  woken: {start: 0, steps: [until: u > 1, tally: {after: t}, set: {v: 1}, wait: 0, tally: {again: t}]}
  middle: {start: 3.25, steps: [tally: {between: t}]}
