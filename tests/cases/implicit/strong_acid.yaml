# Doses take the pH across 14 decades and back. No variable is continuous, and a process reads the pH at once.
# expect: pH@0 = 0 +- 1e-8
# expect: pH@1 = 14 +- 1e-8
# expect: pH@2 = 7 +- 1e-8
# expect: pH@3 = 2 +- 1e-8
# expect: seen.mean = 14 +- 1e-8
# expect: caustic.count = 1
# expect: pH.mean = 5.75
duration: 4
variables: {acid: 1}
unknowns: {H: {guess: 1e-7, lo: 0, zero: H - 1e-14 / H - acid}}
equations: {pH: -log10(H)}
processes:
  doser:
    start: 1
    steps: [set: {acid: -1}, tally: {seen: pH}, wait: 1, set: {acid: 0}, wait: 1, set: {acid: 0.01}]
triggers: [{when: pH > 12, do: [tally: {caustic: time}]}]
output: {every: 1}
