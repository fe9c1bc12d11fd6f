# The tank fills by time 2 and spills what comes in above 1, until the inflow falls below that at time 6. What it
# spills is counted by another solver, and the trigger fires once.
# expect: level@4 = 5 +- 0
# expect: spill@4 = 1 +- 1e-9
# expect: level.max = 5 +- 1e-12
# expect: level.final = 4 +- 1e-8
# expect: spilt.final = 4 +- 1e-8
# expect: spill.mean = 0.5 +- 1e-8
# expect: spill.max = 2 +- 1e-8
# expect: full.count = 1
# expect: rise@4 = 0 +- 1e-12
duration: 8
continuous:
  level: {initial: 0, rate: 4 - time / 2 - 1 - spill}
  spilt: {initial: 0, rate: spill}
equations: {spill: "if(level >= 5, 100, 0)", rise: der(level)}
triggers: [{when: level >= 5, do: [tally: {full: time}]}]
output: {every: 1}
