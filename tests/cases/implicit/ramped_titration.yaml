# A ramp carries a strong acid through its equivalence point. The trigger's own change does not fire it again.
# expect: neutral.mean = 50 +- 1e-7
# expect: neutral.count = 1
# expect: pH.final = 13 +- 1e-7
duration: 100
variables: {acid: 0.1, spare: 0}
unknowns: {H: {guess: 1, lo: 0, zero: H - 1e-14 / H - acid + 0 * spare}}
equations: {pH: -log10(H)}
interventions: [{at: 0, target: acid, value: -0.1, over: 100}]
triggers: [{when: pH >= 7, do: [set: {spare: 1}, tally: {neutral: time}]}]
