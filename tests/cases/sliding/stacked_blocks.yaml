# A pushed block lies on another. Both stick until time 5/3, move as one until time 5, and then slip.
# expect: b@1 = 0 +- 1e-12
# expect: a@5 = 0.8333333333
# expect: b.final = 3.3333333333
# expect: a.final = 7.0833333333
duration: 10
continuous:
  a: {initial: 0, rate: 0.3 * time - sign(a - b)}
  b: {initial: 0, rate: sign(a - b) - 0.5 * sign(b)}
output: {every: 1}
