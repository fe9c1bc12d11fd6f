# A comparison of an unknown cannot slide.
# refuse: chattering 'z'
duration: 5
continuous: {x: {initial: 1, rate: -sign(z)}}
unknowns: {z: {zero: z + z^3 - x}}
