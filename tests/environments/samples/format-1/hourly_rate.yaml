# A rate beside hours counted per second: 0.01 a second for an hour, then 0.02.
duration: 2h
tables: {rate: {rows: [[0, 0.01], [1, 0.02]], x_unit: 1h, interpolation: step}}
variables: {came: 0}
processes:
  door: {start: 0, steps: [loop: [wait: arrivals(rate), set: {came: came + 1}]]}
