# The rest point is unstable only through the unknown.
# refuse: unstable
duration: 1
continuous: {x: {guess: 0, rate: z - x}}
unknowns: {z: {zero: 2 * x - z}}
