# A level is held through a flow loop in cascade. In the second of two twins the flowmeter comes to read 4 too
# much, so the level controller has to ask for that much more.
# expect: FIC-2.cv@0 = 20
# expect: FIC-2.cv@82800:1 = 30 +- 2
# expect: LIC-1.cv@82800:1 = 50 +- 1
# expect: across FIC-2.rsp.final.min = 30 +- 1
# expect: across FIC-2.rsp.final.max = 34 +- 1
duration: 1d
dt: 10s
lanes: 2
noise_keys: [0, 0]
units:
  - {id: LIC-1, template: level_loop, Kv: 0}
  - {id: FIC-2, template: flow_loop, mode: CAS, tuning: simc}
custom:
  - {id: feed, op: schedule, value: 20}
  - {id: net, op: sum, weights: [1, -1], inputs: {in0: feed, in1: FIC-2.cv}}
exogenous:
  - {target: FIC-2.rsp, from: LIC-1.out}
  - {target: LIC-1.inflow, from: net}
interventions:
  - {at: 1h, target: feed, value: 30}
  - {at: 2h, target: FIC-2, fault: sensor_drift, over: 10h, lanes: [1]}
  - {at: 9h, target: FIC-2, fault: sensor_bias, lanes: [1]}
output: {every: 1h}
