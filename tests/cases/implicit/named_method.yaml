# refuse: 'z' rk4 auto
duration: 1
solver: {method: rk4}
continuous: {x: {initial: 1, rate: -z}}
unknowns: {z: {zero: z - x}}
