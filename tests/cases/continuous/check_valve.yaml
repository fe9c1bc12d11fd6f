# A check valve opens five times. The values are from SciPy's DOP853 at a tolerance of 1e-13.
# expect: vessel.final = 0.4994149833 +- 3e-8
# expect: flow.mean = 0.1151707463 +- 3e-9
# expect: flow.min >= 0
duration: 30
continuous:
  vessel: {initial: 0.5, rate: flow - 0.2 * vessel}
equations:
  flow: 0.3 * sqrt(max(2 * sin(time) - vessel, 0))
