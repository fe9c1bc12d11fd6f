# A burn-in runs before time 0, keeps every phase, and is left out of statistics.
# expect: t.min = 0
# expect: t.count = 10
# expect: x@0 = 7
# expect: held@0 = -1
# expect: held@2 = 2
# expect: late@0 = -4
# expect: u@0 = 5
duration: 10
init: {burn_in: 7}
operators:
  - {id: t, op: clock}
  - {id: u, op: schedule, value: 1}
  - {id: x, op: integrator, inputs: {u: u}}
  - {id: held, op: sample_hold, period: 3, phase: 2, inputs: {u: t}}
  - {id: late, op: delay, theta: 4, inputs: {u: t}}
interventions:
  - {at: 0, target: u, value: 5}
