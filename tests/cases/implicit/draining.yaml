# Two tanks run empty through square laws at time 4, and stay so.
# expect: h@2 = 1 +- 1e-7
# expect: h.final = 0 +- 0
# expect: q.final = 0 +- 0
# expect: g.final = 0 +- 0
duration: 10
continuous:
  h: {initial: 4, rate: -q}
  g: {initial: 4, rate: -r}
unknowns:
  q: {guess: 1, zero: h - q * abs(q)}
  r: {guess: 1, lo: 0, zero: g - r^2}
output: {every: 1}
