# Two blocks stick to a third, and stay stuck as it breaks loose from the ground.
# Their common speed is the impulse of the pull, less that of the ground's friction, over their mass of 2 + 1 / 1.017.
# expect: v1.final = 0.0619545270 +- 1e-8
# expect: v3.final = 0.0619545270 +- 1e-8
duration: 1.5
continuous:
  v1: {initial: 0, rate: 2.503 * sin(0.6 * time) - F}
  v2: {initial: 0, rate: F - G - H}
  v3: {initial: 0, rate: H * 1.017}
  heat: {initial: 0, rate: F * (v1 - v2)}
equations: {F: 1.88 * sign(v1 - v2), G: 1.335 * sign(v2), H: 0.418 * sign(v2 - v3)}
