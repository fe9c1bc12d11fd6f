# The lower branch ends at x = 2 / sqrt(27).
# refuse: 'z' singular time 2.3849:
duration: 3
continuous: {x: {initial: -2, rate: 1}}
unknowns: {z: {guess: -1, zero: z^3 - z - x}}
