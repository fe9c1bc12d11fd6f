# A slow decay beside a fast exchange is no rest, though its rate is lost in the exchange's rounding.
# expect: c0.final = 0.049787068 +- 1e-6
duration: 30d
continuous:
  c0: {initial: 1, rate: 1e9 * (c1 - c0) - c0 / 10d}
  c1: {initial: 1, rate: 1e9 * (c2 - c1) - c1 / 10d}
  c2: {initial: 1, rate: 1e9 * (c3 - c2) - c2 / 10d}
  c3: {initial: 1, rate: 1e9 * (c4 - c3) - c3 / 10d}
  c4: {initial: 1, rate: 1e9 * (c5 - c4) - c4 / 10d}
  c5: {initial: 1, rate: 1e9 * (c6 - c5) - c5 / 10d}
  c6: {initial: 1, rate: 1e9 * (c7 - c6) - c6 / 10d}
  c7: {initial: 1, rate: 1e9 * (c0 - c7) - c7 / 10d}
