# refuse: 'z' singular time 1.5:
duration: 3
continuous: {x: {initial: -1, rate: 1}}
unknowns: {z: {guess: -2, zero: z - abs(z + 0.5) + abs(z - 0.5) - x}}
