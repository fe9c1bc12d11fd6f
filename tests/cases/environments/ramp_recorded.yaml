# A parameter that is recorded is ramped and shifted as one that is not.
# expect: gap.min = 0
# expect: gap.max = 0
# expect: seen.final = 14
duration: 12
operators:
  - {id: zero, op: constant}
  - {id: seen, op: bias, offset: 0, inputs: {u: zero}}
  - {id: unseen, op: bias, offset: 0, inputs: {u: zero}}
  - {id: gap, op: expression, value: seen - unseen}
processes:
  p:
    start: 0
    steps: [ramp: {target: seen.offset, to: 10, over: 10}, ramp: {target: unseen.offset, to: 10, over: 10}, wait: 4.5, spawn: q]
  q:
    steps: [ramp: {target: seen.offset, to: 14, over: 2}, ramp: {target: unseen.offset, to: 14, over: 2}]
output: {signals: [gap, seen, seen.offset]}
