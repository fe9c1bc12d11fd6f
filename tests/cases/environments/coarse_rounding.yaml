# What is due at the hand-over but for rounding happens at 0, and later waits keep their round times.
# expect: n@0.2 = 6
# expect: n@0 = 4
# expect: at.min = 0 +- 1e-12
# expect: at.count = 10
duration: 1
init:
  coarse:
    until: 0.3
    model:
      variables: {n: 0}
      processes: &p {p: {start: 0, steps: [loop: [set: {n: n + 1}, tally: {at: time}, wait: 0.1]]}}
variables: {n: 0}
processes: *p
