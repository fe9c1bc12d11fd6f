# A PI controller that stops integrating at its limit. It slides there while the level is short of 0.97.
# expect: u@1.5 = 1.2 +- 1e-9
# expect: x@1.5 = 0.9322438078 +- 1e-8
# expect: x.final = 1
# expect: limited.count = 1
duration: 30
continuous:
  x: {initial: 0, rate: "min(u, 1.2) - x"}
  integral: {initial: 0, rate: "if(u > 1.2 and e > 0, 0, 15 * e)"}
equations: {e: 1 - x, u: 2 * e + integral}
triggers: [{when: u < 1.2, do: [tally: {limited: time}]}]
output: {every: 0.5}
