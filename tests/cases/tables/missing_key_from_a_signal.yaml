# refuse: missing_key_from_a_signal.yaml:9 'price' tariff 2
duration: 4
dt: 1
tables:
  tariff: {key: hour, y: price, columns: [hour, price], rows: [[0, 2], [1, 5], [3, 4]]}
continuous: {x: {initial: 0, rate: 1}}
operators: [{id: hour, op: bias, offset: 0, inputs: {u: round(x)}}]
equations:
  price: tariff(hour)
