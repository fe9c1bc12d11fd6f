# A tank empties under a named method with a fixed step.
# expect: at.mean = 4 +- 1e-3
# expect: x.final = 0
duration: 10
continuous: {x: {initial: 4, rate: -sqrt(x)}}
triggers: [{when: x <= 0, do: [tally: {at: time}]}]
solver: {method: rkf45, step: 0.3}
