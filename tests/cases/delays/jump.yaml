# A delayed jump is an event. A change at time 0 comes after the first value.
# expect: arrived.min = 0.3 +- 1e-12
# expect: arrived.max = 4.3 +- 1e-12
# expect: arrived.count = 2
# expect: late@0.2 = 0
# expect: late@0.3 = 1
# expect: later@0.5 = 1
# expect: x@1 = 0.5034146962 +- 1e-8
# expect: late.mean = 0.54
duration: 5
variables: {u: 0}
continuous: {x: {initial: 0, rate: late - x}}
equations: {late: "delay(u, 0.3)", later: "delay(delay(u, 0.1), 0.4)"}
interventions: [{at: 0, target: u, value: 1}, {at: 2, target: u, value: 0}, {at: 4, target: u, value: 1}]
triggers: [{when: late > 0.5, do: [tally: {arrived: time}]}]
output: {every: 0.1}
