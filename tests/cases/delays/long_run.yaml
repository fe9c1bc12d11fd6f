# The corners fade, so the steps do not multiply.
# expect: x@20 = -0.000460695599 +- 1e-9
# expect: work ode_steps <= 4000
duration: 200
continuous:
  x: {initial: 1, rate: "-delay(x, 1)"}
  y: {initial: 1, rate: "-0.5 * delay(y, 1) - 0.5 * delay(y, sqrt(2))"}
output: {every: 10}
