# An unknown that follows the spill is never negative, not even in the instant in which the slide ends.
# expect: z@3 = 1 +- 1e-8
# expect: z@4 = 0 +- 1e-12
# expect: z.min = 0 +- 1e-12
# expect: negative.final = 0
duration: 8
variables: {feed: 2, negative: 0}
continuous: {level: {initial: 5, rate: feed - spill}}
equations: {spill: "if(level >= 5, 100, 0)"}
unknowns: {z: {zero: z + z^3 - spill}}
processes: {upset: {start: 4, steps: [set: {feed: -2}]}}
triggers: [{when: z < -0.1, do: [set: {negative: 1}]}]
output: {every: 1}
