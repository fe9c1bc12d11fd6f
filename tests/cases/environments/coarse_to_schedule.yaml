# A map may set a schedule.
# expect: s@0 = 60
duration: 10
init:
  coarse:
    model:
      dt: 60
      operators: [{id: p, op: constant, value: 30}, {id: lump, op: first_order, K: 2, tau: 5h, inputs: {u: p}}]
    map: {s: lump}
operators: [{id: s, op: schedule, value: 1}]
