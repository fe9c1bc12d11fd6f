# The steady start of a cascade with drawn parameters, so that no two runs share one. The wall rests at 60.
duration: 1
parameters: {tau: 'uniform(2h, 4h)', K: 'uniform(1.2, 1.8)'}
operators:
  - {id: master, op: pid, Kc: 2, Ti: 3h, inputs: {pv: wall, sp: 60}}
  - {id: slave, op: pid, Kc: 2, Ti: 3s, inputs: {pv: flow, sp: master}}
  - {id: flow, op: first_order, tau: 3s, inputs: {u: slave}}
  - {id: wall, op: fopdt, K: K, tau: tau, theta: 10min, inputs: {u: flow}}
