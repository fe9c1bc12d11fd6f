# A pendulum in Cartesian coordinates, brought to index 1 with der(). Let go level, it has a period of 4 K(1/2).
# expect: bottom.min = 1.8540746773 +- 1e-7
# expect: tension.max = 3 +- 1e-6
duration: 3
continuous:
  x: {initial: 1, rate: u}
  y: {initial: 0, rate: v}
  u: {initial: 0, rate: -tension * x}
  v: {initial: 0, rate: -tension * y - 1}
unknowns: {tension: {zero: u^2 + v^2 + x * der(u) + y * der(v)}}
triggers: [{when: x <= 0, do: [tally: {bottom: time}]}]
