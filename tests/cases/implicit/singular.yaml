# refuse: 'a' 'b' singular time
duration: 1
unknowns:
  a: {guess: 1, zero: 0.1 * a + 0.3 * b - 0.4}
  b: {guess: 1, zero: 0.7 * a + 2.1 * b - 2.8}
