# Equations that change only at events. What lasts no time does not count.
# expect: short.mean = 0.8
# expect: short.max = 2
# expect: cost.mean = 5.1
# expect: cost.final = 2
duration: 10
variables: {stock: 1, price: 1}
equations: {short: "max(-stock, 0)", cost: 5 * short + price * (stock > 0)}
processes:
  p: {start: 1, steps: [set: {stock: -9}, set: {stock: -2}, wait: 4, set: {stock: 3, price: 2}]}
---
# A ramp hands them to the solver, and the statistics cover both parts.
# expect: square.mean = 5.2 +- 1e-9
# expect: square.max = 9 +- 1e-9
# expect: square.min = 0 +- 1e-9
# expect: twice.mean = 3
duration: 10
variables: {x: 2, y: 1}
equations: {square: x ^ 2, twice: 2 * y}
processes:
  p: {start: 2, steps: [set: {x: 0}, wait: 1, ramp: {target: x, to: 3, over: 3}, wait: 2, set: {y: 2}]}
  q: {start: 9, steps: [set: {x: sqrt(8)}]}
---
# An index may name nothing within an instant.
# expect: weight.mean = 1.5
duration: 4
parameters: {w: {over: {i: 2}, value: [1, 2]}}
variables: {g: 0}
equations: {weight: "w[g]"}
processes: {p: {start: 2, steps: [set: {g: 7}, wait: 0, set: {g: 1}]}}
