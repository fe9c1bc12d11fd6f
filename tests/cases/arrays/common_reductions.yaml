# A reduction that is the same for every element is written out once. One that reads the index, or draws, is not.
# The mean of T stays at 2999.5, and each cell closes on it as exp(-t).
# expect: T[0].final = 1896.045616 +- 1e-4
# expect: T[5999].final = 4102.954384 +- 1e-4
# expect: whole.final = 1 +- 1e-9
# expect: share[5999].max = 0.000333333333 +- 1e-11
# expect: weights.final = 1 +- 1e-9
# expect: below[70].final = 70
# expect: below[99].final = 99
# expect: unlike.final = 1
duration: 1
sets: {cell: 6000, few: 100}
parameters:
  mass: {over: cell, value: 1 + cell}
  weight: {over: cell, value: "mass[cell] / sum(mass[*])"}
  order: {over: few, value: few}
  drawn: {over: few, value: "sum(order[*] * uniform(0, 1))"}
continuous:
  T: {over: cell, initial: cell, rate: "mean(T[*]) - T"}
equations:
  share: {over: cell, value: "if(T + 1 > 0, T / sum(T[*]), 0)"}
  below: {over: few, value: "sum(order[*] < few)"}
  whole: sum(share[*])
  weights: sum(weight[*])
  unlike: drawn[0] != drawn[1]
output: {every: 1, signals: ["T[0]", "T[5999]", "share[5999]", whole, weights, "below[70]", "below[99]", unlike]}
