# A signal ends the slide at time 4, and takes all the hold from another.
# expect: spill.min = 0 +- 0
# expect: spill.mean = 0.5 +- 1e-9
# expect: direction.min = 0.2 +- 1e-9
# expect: direction.max = 1 +- 0
duration: 8
dt: 1
operators:
  - {id: feed, op: expression, value: "if(time < 4, 1, -1)"}
  - {id: grip, op: expression, value: "if(time < 4, 1, 0)"}
continuous:
  level: {initial: 5, rate: feed - spill}
  v: {initial: 1, rate: 0.2 - grip * direction}
equations: {spill: "if(level >= 5, 100, 0)", direction: "if(v > 0, 1, -1)"}
