# refuse: missing_key_in_time.yaml:6 'price' tariff hour 2
duration: 4
tables:
  tariff: {key: hour, y: price, columns: [hour, price], rows: [[0, 2], [1, 5], [3, 4]]}
equations:
  price: tariff(floor(time))
