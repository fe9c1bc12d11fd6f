# refuse: 'z' bounds time 1.5:
duration: 3
continuous: {x: {initial: 0, rate: 2}}
unknowns: {z: {lo: 0, hi: 3, zero: z - x}}
