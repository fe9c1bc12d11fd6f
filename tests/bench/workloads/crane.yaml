# A crane whose trolley shuttles under a fast position loop, while its load swings. Each swing is counted.
duration: 10min
dt: 0.05s
init: none
parameters: {rope: "uniform(3, 6)"}
variables: {goal: 10}
continuous:
  x: {initial: 0, rate: v}
  v: {initial: 0, rate: push}
  angle: {initial: 0, rate: spin}
  spin: {initial: 0, rate: -(9.81 * sin(angle) + push * cos(angle)) / rope - 0.05 * spin}
equations: {push: drive - 0.2 * tanh(v / 0.1) - 0.8 * v}
operators:
  - {id: seen, op: white_noise, std: 0.002, inputs: {u: x}}
  - {id: drive, op: pid, Kc: 0.4, Ti: 20s, lo: -1, hi: 1, inputs: {pv: seen, sp: goal}}
processes:
  driver: {start: 0, steps: [loop: [until: abs(x - goal) < 0.3, wait: exponential(5s), set: {goal: 10 - goal}]]}
triggers:
  - {when: spin < 0, do: [tally: {swing: angle}]}
