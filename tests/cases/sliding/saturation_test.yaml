# A controller that integrates only while its output equals the clipped one slides as one that compares with the
# limit does.
# expect: gap.min = 0 +- 1e-6
# expect: gap.max = 0 +- 1e-6
duration: 60
continuous:
  y: {initial: 0, rate: (sat - y) / 5}
  I: {initial: 0, rate: "if(u == sat, 3 * (1 - y), 0)"}
  z: {initial: 0, rate: "(min(w, 1.2) - z) / 5"}
  J: {initial: 0, rate: "if(w >= 1.2 and z < 1, 0, 3 * (1 - z))"}
equations: {u: 2 * (1 - y) + I, sat: "clip(u, 0, 1.2)", w: 2 * (1 - z) + J, gap: y - z}
