# Robertson's kinetics with the third species fixed by the balance. The values are Hairer and Wanner's.
# expect: a.final = 0.7158270687194 +- 1e-8
# expect: b.final = 9.185534764558e-6 +- 1e-13
# expect: c.final = 0.2841637457458 +- 1e-8
duration: 40
continuous:
  a: {initial: 1, rate: -0.04 * a + 1e4 * b * c}
  b: {initial: 0, rate: 0.04 * a - 1e4 * b * c - 3e7 * b^2}
unknowns: {c: {zero: a + b + c - 1}}
