# An entry that is named like an element changes that one alone, and definitions may read their neighbours.
# expect: x[0].final = 5
# expect: x[1].final = 2
# expect: x[2].final = 13
# expect: running[2].final = 13
# expect: crew[night].capacity@0 = 1
# expect: crew[day].capacity@0 = 3
duration: 1
sets: {cell: 3, shift: [day, night]}
parameters:
  k: {over: cell, value: 1 + cell}
  k[2]: 10
continuous:
  x: {over: cell, initial: 0, rate: k}
  x[0]: {initial: 5, rate: 0}
  x[2]: {initial: 3}
resources:
  crew: {over: shift, capacity: 3}
  crew[night]: {capacity: 1}
equations:
  running: {over: cell, value: "k + if(cell > 0, running[cell-1], 0)"}
output: {signals: [x, running, "crew[*].capacity"]}
