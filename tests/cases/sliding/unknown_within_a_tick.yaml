# Operators see the blend in unknowns that follow a signal. The spill is 1, so its weight is 0.01.
# expect: meter.min = 1 +- 1e-9
# expect: meter@3 = 31 +- 1e-9
# expect: share@3 = 0.3 +- 1e-9
duration: 4
init: none
operators:
  - {id: base, op: expression, value: 10 * time}
  - {id: meter, op: bias, inputs: {u: total}}
  - {id: share, op: bias, inputs: {u: carried}}
continuous: {level: {initial: 1, rate: 1 - spill}}
equations: {spill: "if(level >= 1, 100, 0)"}
unknowns:
  total: {zero: total - base - spill}
  carried: {zero: "carried - if(level >= 1, base, 0)"}
output: {every: 1}
