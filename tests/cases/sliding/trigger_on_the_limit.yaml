# The output falls below its limit three times: once by passing it, where the step is cut and rounding wavers, and twice
# from a slide. The times are from Euler's method with steps of 1e-6.
# expect: below.count = 3
# expect: below.min = 0.344946 +- 1e-5
# expect: below.max = 16.1007 +- 1e-3
duration: 20
solver: {rtol: 1e-10}
continuous:
  y: {initial: 0, rate: "(clip(v, -1.2, 1.2) - y) / 0.79"}
  I: {initial: 0, rate: "if(abs(v) <= 1.2, 2.225 * e, 0)"}
equations:
  e: 1.062 + 0.146 * sin(0.495 * time) - y
  v: 1.812 * e + I
triggers: [{when: abs(v) < 1.2 and time > 0.1, do: [tally: {below: time}]}]
