# The same as three_blocks.yaml, where the tolerance is finer than the rounding in the slides' weights.
# Their common speed is the impulse of the pull, less that of the ground's friction, over their mass of 2 + 1 / 1.02.
# expect: v1.final = 0.0342522795 +- 1e-8
# expect: v3.final = 0.0342522795 +- 1e-8
duration: 1.5
solver: {rtol: 1e-11}
continuous:
  v1: {initial: 0, rate: 0.902 * sin(0.545 * time) - F}
  v2: {initial: 0, rate: F - G - H}
  v3: {initial: 0, rate: H * 1.02}
  heat: {initial: 0, rate: F * (v1 - v2)}
equations: {F: 0.976 * sign(v1 - v2), G: 0.38 * sign(v2), H: 0.171 * sign(v2 - v3)}
