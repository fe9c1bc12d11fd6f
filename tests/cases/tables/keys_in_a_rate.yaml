# A tariff for some hours only, and a price for each mode.
# expect: bill.final = 7
# expect: cost.final = 31
duration: 4
tables:
  tariff: {key: hour, y: price, columns: [hour, price], rows: [[0, 2], [2, 5]]}
  mode: {key: m, columns: [m, price], rows: [[1, 1], [2, 10]]}
variables: {m: 1}
continuous:
  bill: {initial: 0, rate: "if(tariff.has(floor(time)), tariff(floor(time)), 0)"}
  cost: {initial: 0, rate: "if(mode.has(m), mode.price(m), 0)"}
interventions: [{at: 1, target: m, value: 2}]
