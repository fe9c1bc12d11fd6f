# Steady conduction between two walls is a straight line, and a plate of such rods has it in every column.
# expect: T[0][2]@0 = 80
# expect: T[3][0]@0 = 20
# expect: T[1][1]@0 = 60
# expect: hottest.final = 80
# expect: average.final = 50
# expect: row[2].final = 120
# expect: spread.final = 6000
duration: 1
parameters: {n: 4}
continuous:
  T:
    over: {i: n, j: 3}
    guess: 20
    rate: if(i > 0, T[i-1][j], 100) + if(i < n - 1, T[i+1][j], 0) + if(j > 0, T[i][j - 1] - T, 0) - 2 * T[i][j]
equations:
  hottest: max(T[*][*])
  average: mean(T[*][*])
  row: {over: {i: n}, value: "sum(T[i][*])"}
  spread: sum((T[*][*] - mean(T[*][*]))^2)
