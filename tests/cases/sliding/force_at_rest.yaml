# Once both blocks stick to the ground, nothing says how much force passes between them.
# refuse: ambiguous 2.5 'F' signals
duration: 4
continuous:
  u: {initial: 1, rate: -F - 0.1 * sign(u)}
  w: {initial: 0, rate: F - 0.3 * sign(w)}
equations: {F: 0.6 * sign(u - w)}
