# A sampled controller lifts a level over a weir. The value is from SciPy's DOP853, tick by tick.
# expect: level.final = 3.0743176225 +- 3e-8
duration: 40
dt: 5
init: none
continuous:
  level: {initial: 2.9, rate: "(inflow - 2 * sqrt(max(level - 3, 0))) / 100"}
operators:
  - {id: inflow, op: pid, Kc: 1.5, bias: 0, inputs: {pv: level, sp: 3.5}}
