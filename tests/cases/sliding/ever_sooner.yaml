# A few slides in a row that each end a little sooner after the last are no Zeno behaviour.
# expect: time = 20
# expect: level.max = 1 +- 1e-9
duration: 20
solver: {rtol: 1e-10}
continuous:
  level: {initial: 0.5, rate: 0.63 + 0.545 * sin(1.476 * time) - spill - draw}
  draw: {initial: 0.2, rate: 1e5 * (0.4 * level + 0.1 * cos(time) - draw)}
equations: {spill: "if(level >= 1, 6, 0)"}
