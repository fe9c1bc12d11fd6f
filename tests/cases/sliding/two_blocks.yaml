# Two blocks on a spring stick together, and a kick frees one of them.
# expect: a@4 = 0 +- 0
# expect: b@4 = 0 +- 0
# expect: a@6 = 0 +- 0
# expect: b@5.5 = 0.5 +- 1e-3
# expect: b.final = 0 +- 0
duration: 10
continuous:
  a: {initial: 1, rate: 1e-4 * gap - sign(a)}
  b: {initial: -2, rate: -1e-4 * gap - sign(b)}
  gap: {initial: 0, rate: b - a}
interventions: [{at: 5, target: b, value: 1}]
output: {every: 0.5}
