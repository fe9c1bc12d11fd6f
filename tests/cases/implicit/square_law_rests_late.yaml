# Two tanks level out through a pipe, in one second, long after the start.
# expect: a.final = 1.5 +- 1e-6
# expect: q.final = 0 +- 1e-6
# expect: work ode_steps <= 400
duration: 1e9 + 100
unknowns: {q: {guess: 0, zero: q * abs(q) - (a - b)}}
continuous: {a: {initial: 1, rate: -q}, b: {initial: 1, rate: q}}
interventions: [{at: 1e9, target: a, value: 2}]
output: {every: 1e9}
