# Two tanks that drain through orifices, under a level loop, with surges and alarms. The lower one averages 1.5.
duration: 4h
dt: 2s
init: none
variables: {surge: 0}
continuous:
  upper: {initial: 1, rate: (0.02 * valve + surge - through) / 3}
  lower: {initial: 1.5, rate: (through - outflow) / 4}
equations:
  through: 0.011 * sqrt(upper)
  outflow: 0.009 * sqrt(lower)
operators:
  - {id: level, op: white_noise, std: 0.005, inputs: {u: lower}}
  - {id: valve, op: pid, Kc: 0.6, Ti: 25min, lo: 0, hi: 1, bias: 0.5, inputs: {pv: level, sp: 1.5}}
processes:
  weather:
    start: 0
    steps: [loop: [wait: exponential(4min), set: {surge: "uniform(0, 0.006)"}, wait: 1min, set: {surge: 0}]]
triggers:
  - {when: upper > 1.05, do: [tally: {high: time}]}
  - {when: upper - lower > -0.45 and valve > 0.55, do: [tally: {strained: time}]}
