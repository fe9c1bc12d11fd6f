# refuse: 'tension' index der()
duration: 3
continuous:
  x: {initial: 1, rate: u}
  u: {initial: 0, rate: -tension * x}
unknowns: {tension: {zero: x^2 - 1}}
