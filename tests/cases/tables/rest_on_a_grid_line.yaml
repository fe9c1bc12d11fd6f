# The level swings about a grid line, and comes to rest on it.
# expect: x.final = 1
# expect: late.count = 0
duration: 1000
tables:
  f: {grid: [x, v], y: a, columns: [x, v, a], rows: [[0, -9, 10], [1, -9, 9], [5, -9, 1], [0, 9, -8], [1, 9, -9], [5, 9, -17]]}
tallies: [late]
continuous:
  x: {initial: 0, rate: v}
  v: {initial: 0, rate: "f(x, v)"}
processes:
  watch: {start: 0, steps: [until: "f(x, v) > 2", tally: {late: time}]}
