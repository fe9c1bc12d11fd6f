# An unknown follows an assignment at once, in its own solver or in another, and a jump in its equation.
# expect: z@1 = 2 +- 1e-8
# expect: far.z@1 = 16 +- 1e-7
# expect: jumped.mean = 1
# expect: stepped.final = 3
# expect: stepped.mean = 2
duration: 4
continuous: {x: {initial: 1, rate: 0 * z}}
unknowns:
  z: {guess: 5, zero: z^3 - x}
  stepped: {zero: "stepped - if(time > 2, 3, 1)"}
environments:
  far: {solver: {rtol: 1e-9}, unknowns: {z: {zero: z - 2 * x}}}
interventions: [{at: 1, target: x, value: 8}]
triggers: [{when: far.z > 10, do: [tally: {jumped: time}]}]
output: {every: 1}
