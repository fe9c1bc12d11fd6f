# A sampled controller reads a delayed level, and its output is delayed too.
# expect: level@0 = 3 +- 1e-8
# expect: level@12 = 3 +- 1e-8
# expect: level.final = 4 +- 1e-5
duration: 600
variables: {wanted: 3}
operators: [{id: lc, op: pid, Kc: 0.5, Ti: 10, inputs: {pv: "delay(level, 1.5)", sp: wanted}}]
continuous: {level: {guess: 1, rate: "(delay(lc, 2.25) - level) / 10"}}
interventions: [{at: 10, target: wanted, value: 4}]
