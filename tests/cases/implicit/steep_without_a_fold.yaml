# A cube root is vertical at 0 but goes on, and an event may carry an unknown past a fold.
# expect: root.final = 1 +- 1e-7
# expect: square.final = 1 +- 1e-7
# expect: through.mean = 1 +- 1e-7
# expect: z.final = 2 +- 1e-7
# expect: jumped.mean = 1.5
duration: 2
variables: {load: -6}
continuous: {x: {initial: -1, rate: 1}}
unknowns:
  root: {guess: -1, zero: root^3 - x}
  square: {zero: square - root^2}
  z: {guess: -2, zero: z^3 - z - load}
interventions: [{at: 1.5, target: load, value: 6}]
triggers:
  - {when: root > 0, do: [tally: {through: time}]}
  - {when: z > 0, do: [tally: {jumped: time}]}
