# From t = 2 to 6 the spill is 3 - t / 2, whoever reads it.
# expect: seen.mean = 1.5 +- 1e-9
# expect: rise.mean = 0 +- 1e-9
# expect: sampled@4 = 1 +- 1e-9
# expect: sampled@7 = 0 +- 0
# expect: spilling.mean = 2 +- 1e-8
# expect: spilling.count = 1
# expect: easing.mean = 5 +- 1e-7
# expect: easing.count = 1
# expect: window.mean = 3.5 +- 1e-7
# expect: floods.final = 0
duration: 8
dt: 0.5
variables: {floods: 0}
continuous: {level: {initial: 0, rate: 3 - time / 2 - spill}}
equations: {spill: "if(level >= 5, 100, 0)"}
operators: [{id: sampled, op: bias, offset: 0, inputs: {u: spill}}]
processes: {reader: {start: 3, steps: [tally: {seen: spill}, tally: {rise: der(level)}]}}
triggers:
  - {when: spill > 1, do: [tally: {spilling: time}]}
  - {when: spill < 0.5 and time > 2.5, do: [tally: {easing: time}]}
  - {when: spill < 1.25 and spill > 1.24, do: [tally: {window: time}]}
  - {when: spill > 50, do: [set: {floods: floods + 1}]}
output: {every: 1, signals: [sampled]}
