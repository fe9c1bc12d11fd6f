# The other branches are near beside where the unknowns began, and two fold at once, at ln(1e12 / (1 - 2 / sqrt(27))).
# refuse: 'y' 'z' singular time 28.117:
duration: 40
continuous: {x: {initial: -1e12, rate: 1 - x + 0 * (y + z)}}
unknowns:
  y: {guess: -1, zero: y^3 - y - x}
  z: {guess: -1, zero: z^3 - z - x}
