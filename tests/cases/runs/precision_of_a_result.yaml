# The standard deviation is 2, so a half-width of 0.1 takes about 1,540 runs.
# expect: across cost.final.count >= 1400
# expect: across cost.final.count <= 2100
# expect: across cost.final.mean = 10 +- 0.2
duration: 1
parameters: {price: "normal(5, 1)"}
variables: {stock: 2}
results: {cost: price * stock.mean}
precision: {of: cost, absolute: 0.1}
