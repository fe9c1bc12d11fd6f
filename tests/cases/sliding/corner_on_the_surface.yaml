# Two PI controllers slide on the limit at which their outputs are clipped, and leave it at a tangent.
# The values are from Runge-Kutta steps before and after each slide, which has a closed form.
# expect: y.final = 1.1000249317 +- 1e-8
# expect: z.final = 1.0999990013 +- 1e-8
# expect: freed.count = 1
# expect: freed.mean = 1.8617759198 +- 1e-6
duration: 10
continuous:
  y: {initial: 0, rate: "(clip(u, 0, 1.2) - y) / 0.968"}
  I: {initial: 0, rate: "if(u > 1.2, 0, if(u < 0, 0, 1.482 * (1.1 - y)))"}
  z: {initial: 0, rate: "(clip(v, 0, 1.2) - z) / 0.716"}
  J: {initial: 0, rate: "if(v > 1.2, 0, if(v < 0, 0, 2.624 * (1.1 - z)))"}
equations: {u: 0.701 * (1.1 - y) + I, v: 0.955 * (1.1 - z) + J}
triggers: [{when: "clip(u, 0, 1.2) < 1.2", do: [tally: {freed: time}]}]
