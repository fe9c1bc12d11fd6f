# A flow controller on an unknown, and a level that settles behind it. Each tick moves the unknown.
# expect: q@0 = 2 +- 1e-8
# expect: fc@0 = 0.8164965809 +- 1e-8
# expect: level@0 = 4 +- 1e-8
# expect: q.final = 1 +- 1e-6
# expect: level.final = 1 +- 1e-5
duration: 200
variables: {wanted: 2}
operators: [{id: fc, op: pid, Kc: 0.1, Ti: 2, inputs: {pv: q, sp: wanted}}]
continuous: {level: {guess: 1, rate: q - sqrt(level)}}
unknowns: {q: {guess: 1, lo: 0, zero: "q - fc * sqrt(10 - q^2)"}}
interventions: [{at: 10, target: wanted, value: 1}]
