# Rounding moves the large integral in steps, so v meets its limit several times just before the slide.
# The condition still rises only once, when the slide ends.
# expect: freed.count = 1
duration: 10
solver: {rtol: 1e-11}
continuous:
  y: {initial: 0, rate: (out - y) / 0.575}
  I: {initial: 100, rate: "if(v > 1.195, 0, if(v < -1.195, 0, 3.298 * e))"}
equations:
  e: -1.1 - y
  v: 0.98 * e + I - 100
  out: sign(v) * min(abs(v), 1.195)
triggers: [{when: abs(out) < 1.195, do: [tally: {freed: time}]}]
