# A tank that a sampled pump cannot empty further, with a fast sensor on it and an unknown in its outflow.
# expect: level@10 = 0 +- 0
# expect: level.final = 10 +- 1e-6
duration: 20
init: none
operators: [{id: inflow, op: expression, value: "if(time < 10, 0.5 + 0.2 * sin(time), 2)"}]
continuous:
  level: {initial: 1, rate: "inflow - if(level > 0, pump, 0) + 0 * sensor"}
  sensor: {initial: 0, rate: 1e6 * (level - sensor)}
unknowns: {pump: {guess: 3, zero: pump^3 - 1 + 0 * level}}
