# x' = f(x, y) = (1 + |x - 1|) y with y = 1: x reaches the grid line at 1 when time = ln 2, and the edge at 3 when
# time = ln 6. Beyond it the rate holds at 3. A narrow ridge in time, of area 0.5, is not stepped over.
# expect: at_line.mean = 0.69314718 +- 1e-5
# expect: at_edge.mean = 1.79175947 +- 1e-5
# expect: x.final = 27.6247216 +- 1e-4
# expect: ridge.final = 0.5
# expect: steps.final = 26
# expect: sampled.final = 1.5
duration: 10
dt: 1
runs: 4
tables:
  f: {grid: [x, y], y: v, columns: [x, y, v], rows: [[0, 0, 0], [1, 0, 0], [3, 0, 0], [0, 2, 4], [1, 2, 2], [3, 2, 6]]}
  g:
    grid: [t, side]
    columns: [t, side, height]
    rows: [[0, 0, 0], [7, 0, 0], [7.001, 0, 0], [7.002, 0, 0], [0, 1, 0], [7, 1, 0], [7.001, 1, 1000], [7.002, 1, 0]]
  h: {grid: [t, k], y: v, interpolation: step, columns: [t, k, v], rows: [[0, 0, 1], [2, 0, 3], [0, 1, 7], [2, 1, 9]]}
variables: {y: 1}
continuous:
  x: {initial: 0, rate: "f(x, y)"}
  ridge: {initial: 0, rate: "g.height(time, 0.5)"}
  steps: {initial: 0, rate: "h(time, 0.5)"}
operators:
  - {id: sampled, op: expression, value: "f(min(time, 0.5), y)"}
processes:
  watch: {start: 0, steps: [until: x >= 1, tally: {at_line: time}, until: "f(x, y) >= 3", tally: {at_edge: time}]}
