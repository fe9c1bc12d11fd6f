# Noise keeps its spread at any period, and summaries survive an offset, a spike and missing readings.
# expect: w.variance = 4 +- 0.15
# expect: a.variance = 9 +- 0.6
# expect: a.mean = 3 +- 0.2
# expect: big.variance = 1e-6 +- 5e-8
# expect: k.variance = 0 +- 0
# expect: k.mean = 0.1 +- 0
# expect: g.count = 99967
# expect: spike.mean = 1e7 +- 1e-3
# expect: spike.variance = 9.9999e18 +- 1e9
duration: 100000
operators:
  - {id: k, op: constant, value: 0.1}
  - {id: w, op: white_noise, std: 2, period: 4, inputs: {u: k}}
  - {id: a, op: ar, coef: [0.5, 0.3], mean: 3, std: 3, period: 2}
  - {id: big, op: white_noise, std: 0.001, inputs: {u: 1e9}}
  - {id: g, op: gate, inputs: {u: w, open: time >= 33}}
  - {id: spike, op: expression, value: "if(time < 1, 1e12, 0)"}
output: {every: 10000}
