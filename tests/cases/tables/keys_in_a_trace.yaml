# Each key is missing only for an instant, or where a test keeps it from being looked up.
# expect: tested.mean = 2.75
# expect: bounded.mean = 1.75
# expect: mended.mean = 7.625
duration: 4
tables:
  tariff: {key: hour, y: price, columns: [hour, price], rows: [[0, 2], [1, 5], [3, 4]]}
variables: {k: 0}
continuous: {x: {initial: 0, rate: 0.1}}
equations:
  tested: if(tariff.has(floor(time)), tariff(floor(time)), 0)
  bounded: if(time < 2, tariff(floor(10 * x)), 0)
  mended: tariff(k) * time
processes:
  p: {start: 2, steps: [set: {k: 2}, wait: 0, set: {k: 1}, wait: 1, set: {k: 3}]}
