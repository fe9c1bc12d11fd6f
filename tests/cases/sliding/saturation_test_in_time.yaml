# Each way of asking whether the output is clipped has a margin that stays at 0, while the setpoint moves. The values are
# from Euler's method with steps of 1e-6.
# expect: I.final = 0.8628150 +- 1e-5
# expect: J.final = 0.8628150 +- 1e-5
# expect: L.final = 0.8628150 +- 1e-5
duration: 20
continuous:
  x: {initial: 0, rate: "(clip(u, 0, 1.2) - x) / 2"}
  I: {initial: 0, rate: "if(u == clip(u, 0, 1.2), 4 * (r - x), 0)"}
  y: {initial: 0, rate: (out - y) / 2}
  J: {initial: 0, rate: "if(v == out, 4 * (r - y), 0)"}
  z: {initial: 0, rate: "(min(w, 1.2) - z) / 2"}
  L: {initial: 0, rate: "if(w - if(w > 1.2, 1.2, w) > 0, 0, 4 * (r - z))"}
equations:
  r: 1 + 0.1 * sin(time / 2)
  u: r - x + I
  v: r - y + J
  w: r - z + L
  out: sign(v) * min(abs(v), 1.2)
