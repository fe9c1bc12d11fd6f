# The level reaches 1 at time 1, and from then on spills the 1 that comes in. Rounding puts the crossings of the
# two comparisons apart, but the spill is never 5.
# expect: spill.max = 1 +- 1e-9
# expect: spill.mean = 0.9 +- 1e-9
duration: 10
continuous:
  level: {initial: 0, rate: 1 - spill}
  other: {initial: 0, rate: "if(level > 1, 5, 0)"}
equations: {spill: "if(level >= 1, 5, 0)"}
