# A fast lag would force eight explicit steps between two ticks, where one implicit step does.
# expect: sensed.final = 1.5
# expect: work ode_steps <= 4000
duration: 4000
dt: 2
init: none
solver: {rtol: 1e-8}
continuous:
  first: {initial: 1, rate: 1.04 * (u - first)}
  second: {initial: 1, rate: 0.35 * (first - second)}
  sensed: {initial: 1, rate: 25.5 * (second - sensed)}
operators:
  - {id: u, op: pid, Kc: 0.3, Ti: 16, bias: 1, lo: 0.2, hi: 3, inputs: {pv: sensed, sp: 1.5}}
output: {every: 2}
