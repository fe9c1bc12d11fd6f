# A day with no flow through a reactor, a mixer and a heat exchanger leaves no trace, even after a logarithm.
# expect: M-201.mix@36000 = 2
# expect: R-101.q_product@252000 = 2 +- 0.02
# expect: M-201.out@252000 = 2
# expect: E-301.cv@252000 = 70 +- 0.3
# expect: lagged@252000 = 10
duration: 3d
dt: 30s
units:
  - {id: R-101, template: reactor, period: 1min, lab_period: {uniform: [2h, 4h]}}
  - {id: M-201, template: mixer}
  - {id: E-301, template: heat_exchanger}
exogenous:
  - {target: feed, source: {kind: constant, value: 10}}
  - {target: R-101.flow, from: feed}
  - {target: M-201.flow_a, from: feed}
  - {target: M-201.flow_b, from: feed}
  - {target: E-301.flow, from: M-201.flow}
custom:
  - {id: power_law, op: log_linear, weights: [1], transforms: [log], inputs: {in0: feed}}
  - {id: lagged, op: first_order, tau: 10min, inputs: {u: power_law}}
regimes: {up: {feed: 10}, down: {feed: 0}}
plan:
  start: up
  production: [{at: 2h, to: down}, {at: 26h, to: up, over: 1h}]
output: {every: 1h}
