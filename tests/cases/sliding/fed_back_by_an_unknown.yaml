# Each spill drives a further outflow through an unknown, so it settles at 1 / 1.5 or 1 / 3 at once, however the level
# comes to the threshold. The last weir could not hold its level alone.
# expect: put.max = 0.666666667 +- 1e-7
# expect: seen.mean = 0.666666667 +- 1e-7
# expect: p.min = 0 +- 0
# expect: p.max = 0.333333333 +- 1e-7
# expect: begun.max = 0.666666667 +- 1e-7
# expect: small.max = 0.333333333 +- 1e-7
# expect: c.final = 5 +- 1e-9
duration: 4
continuous:
  a: {initial: 0, rate: 1 - put - p}
  b: {initial: 5, rate: 1 - begun - q}
  c: {initial: 3, rate: 1 - small - r}
equations: {put: "if(a >= 5, 100, 0)", begun: "if(b >= 5, 100, 0)", small: "if(c >= 5, 0.7, 0)"}
unknowns: {p: {zero: p - put / 2}, q: {zero: q - begun / 2}, r: {zero: r - 2 * small}}
processes: {filler: {start: 2, steps: [set: {a: 5}, tally: {seen: put}]}}
