# Whole arrays are paired by set and by index, though their sizes are all equal.
# expect: N[b][2].final = 21
# expect: K[0][c].final = 4
# expect: Q[0][1].final = 3
duration: 1
sets: {tray: 3, comp: [a, b, c]}
parameters:
  M: {over: [tray, comp], value: 10 * tray + comp}
  k: {over: comp, value: [1, 2, 4]}
  P: {over: {i: 2, j: 2}, value: [[1, 2], [3, 4]]}
equations:
  N: {over: [comp, tray], value: M}
  K: {over: [tray, comp], value: k}
  Q: {over: {j: 2, i: 2}, value: P}
