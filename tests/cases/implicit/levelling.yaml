# Two tanks level out through a square law in a finite time, and stay level.
# expect: a@1 = 2.5 +- 1e-7
# expect: a.final = 2 +- 1e-7
# expect: q.final = 0 +- 1e-4
# expect: work ode_steps <= 2000
duration: 100
continuous:
  a: {initial: 4, rate: -q}
  b: {initial: 0, rate: q}
unknowns: {q: {guess: 1, zero: a - b - q * abs(q)}}
output: {every: 1}
