# A grid that is long enough for its kernel to be loops. A sine mode decays at the rate 4 - 4 cos(pi / (n + 1)), and a
# second array has calls and a rate for each label: x is t sin(i) and y is t^2 sin(i) / 2 there.
# The terms that are 0 make it all one system.
# expect: T[19][19].final = 0.975366709
# expect: z[700][x].final = 1.087941047
# expect: z[700][y].final = 1.087941047
duration: 2
sets: {cell: 40, part: [x, y]}
parameters: {n: 40}
equations:
  east: {over: {i: cell, j: cell}, value: "if(j < n - 1, T[i][j + 1], 0) - T"}
  phase: clock * 1e-300
continuous:
  clock: {initial: 0, rate: "1 + 0 * T[0][0] + 0 * z[0][y]"}
  T:
    over: {i: cell, j: cell}
    initial: sin(pi * (i + 1) / (n + 1)) * sin(pi * (j + 1) / (n + 1))
    rate: if(i > 0, T[i - 1][j], 0) + if(i < n - 1, T[i + 1][j], 0) - 2 * T + east - if(j > 0, east[i][j - 1], T) + phase
  z:
    over: {i: 800, p: part}
    initial: 0
    rate: if(p == x, sin(i + phase), z[i][x]) + 0 * z[mod(i + 1, 800)][y] + 0 * z[mod(i - 1, 800)][x]
output: {signals: ["T[19][19]", "z[700][*]"]}
