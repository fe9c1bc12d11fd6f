# An implicit method with a fixed step starts from 0: x = 1 - exp(-1).
# expect: x.final = 0.63212056
duration: 1
continuous:
  x: {initial: 0, rate: 1 - x}
solver: {method: rk4imp, step: 0.1}
