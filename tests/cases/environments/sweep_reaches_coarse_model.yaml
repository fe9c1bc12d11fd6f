# A swept parameter changes the coarse model too, so each point is warmed up as itself.
# expect: stock@0 = 30
duration: 1
parameters: {inflow: 1}
sweep: {inflow: [3]}
init:
  coarse:
    until: 10
    model:
      parameters: {inflow: 1}
      continuous:
        stock: {initial: 0, rate: inflow}
continuous:
  stock: {initial: 0, rate: inflow}
