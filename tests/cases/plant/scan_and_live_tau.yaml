# A scanned controller integrates over its own step; a live tau is exact; slow operators start settled.
# expect: c@0 = 2
# expect: c@4 = 2
# expect: c@5 = 3
# expect: c@14 = 4
# expect: slow@0 = 8
# expect: slow@3 = 8
# expect: noisy@0 = 4
# expect: y@10 = 0.632120558829
# expect: y@15 = 0.864664716763
duration: 20
operators:
  - {id: e, op: schedule}
  - {id: zero, op: constant}
  - {id: four, op: constant, value: 4}
  - {id: c, op: pid, Kc: 2, Ti: 10, scan: 5, inputs: {pv: zero, sp: e}}
  - {id: slow, op: lag, K: 2, tau: 9, period: 4, phase: 3, inputs: {u: four}}
  - {id: noisy, op: white_noise, std: 1, period: 4, phase: 1, inputs: {u: four}}
  - {id: flow, op: schedule, value: 1}
  - {id: y, op: lag, tau: 10 / flow, inputs: {u: e}}
interventions:
  - {at: 0, target: e, value: 1}
  - {at: 10, target: flow, value: 2}
