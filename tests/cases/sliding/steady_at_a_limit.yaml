# A PI controller that cannot reach its set point rests at its limit, with no wind-up.
# expect: y@0 = 1 +- 1e-8
# expect: v@0 = 1 +- 1e-3
# expect: y.final = 0.5 +- 1e-6
duration: 200
variables: {sp: 2}
continuous: {y: {guess: 0, rate: (u - y) / 5}, I: {guess: -2, rate: "if(v > 1 and e > 0 or v < 0 and e < 0, 0, e)"}}
equations: {e: sp - y, v: e + I, u: "min(1, max(0, v))"}
interventions: [{at: 10, target: sp, value: 0.5}]
output: {every: 100}
