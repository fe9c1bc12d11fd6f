# Each half swing loses twice the friction, until the spring cannot overcome it.
# expect: x.final = -0.5 +- 1e-7
# expect: v.final = 0 +- 0
duration: 40
continuous:
  x: {initial: 10.5, rate: v}
  v: {initial: 0, rate: -x - sign(v)}
