# A block lies on a pushed one, and both frictions act on the lower. They stick until time 4, move as one
# until time 8, and then slip. The second pair is the same, with the comparisons in the other order.
# expect: a@3 = 0 +- 1e-12
# expect: b@8 = 2 +- 1e-8
# expect: a.final = 5 +- 1e-8
# expect: b.final = 4 +- 1e-8
# expect: c.final = 5 +- 1e-8
# expect: d.final = 4 +- 1e-8
duration: 10
continuous:
  a: {initial: 0, rate: 0.5 * time - 2 * sign(a) - sign(a - b)}
  b: {initial: 0, rate: sign(a - b)}
  d: {initial: 0, rate: -sign(d - c)}
  c: {initial: 0, rate: 0.5 * time - 2 * sign(c) + sign(d - c)}
output: {every: 1}
