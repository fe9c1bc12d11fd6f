# refuse: 'z' time 2:
duration: 3
unknowns: {z: {guess: 1, zero: z^2 + time - 2}}
