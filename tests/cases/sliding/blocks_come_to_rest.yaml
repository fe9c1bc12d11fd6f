# The blocks slip on each other, go on together, and stop for good at time 2.194749. Their sum has the rate
# 0.2 sin(time) - 0.6 until then. The heat is the integral of 0.6 (1.2 - 0.2 cos(time) - 1.2 time) up to its root.
# expect: u.final = 0 +- 1e-9
# expect: w.final = 0 +- 1e-9
# expect: travel.final = 1.026306756 +- 1e-7
# expect: heat.final = 0.262406141 +- 1e-7
duration: 12
continuous:
  u: {initial: 1, rate: 0.2 * sin(time) - F - 0.3 * sign(u)}
  w: {initial: 0, rate: F - 0.3 * sign(w)}
  travel: {initial: 0, rate: u + w}
  heat: {initial: 0, rate: F * (u - w)}
equations: {F: 0.6 * sign(u - w)}
output: {signals: [u, w, travel, heat]}
