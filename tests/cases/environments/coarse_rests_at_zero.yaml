# The controller's integral rests at 0, but stepping leaves it a rounding error away.
# expect: temperature.final = 25
# expect: work settle_steps <= 10000
duration: 1min
dt: 30s
init: {coarse: {dt: 2min}}
continuous:
  temperature: {guess: 4294967296, rate: (25 + 30 * valve - temperature) / 2h}
operators:
  - {id: probe, op: lag, tau: 1min, inputs: {u: temperature}}
  - {id: controller, op: pid, Kc: 0.3, Ti: 30min, may_saturate: true, inputs: {pv: probe, sp: 0}}
  - {id: valve, op: delay, theta: 1000, inputs: {u: controller}}
