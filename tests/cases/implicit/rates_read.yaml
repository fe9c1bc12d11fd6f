# der() in an equation, in a rate that is declared first, and in a condition.
# expect: speed.final = -0.2706705665
# expect: y.final = -2.5939941503
# expect: slow.mean = 0.3465735903
duration: 1
continuous:
  y: {initial: 0, rate: 3 * der(x)}
  x: {initial: 1, rate: -loss}
equations: {speed: der(x), loss: 2 * x}
triggers: [{when: der(x) > -1, do: [tally: {slow: time}]}]
