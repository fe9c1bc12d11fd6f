# The same flows as roots of the pressure drops, from guesses at which they have no finite slope, and through a
# reversal.
# expect: p@0 = 2.769230769231 +- 1e-8
# expect: p.final = -1.230769230769 +- 1e-8
# expect: shut.final = -1.230769230769 +- 1e-6
duration: 13
functions: {"flow(dp)": sign(dp) * sqrt(abs(dp))}
continuous: {supply: {initial: 9, rate: -1}}
unknowns:
  p: {zero: flow(supply - p) - 1.5 * flow(p) - flow(p - shut)}
  shut: {zero: flow(p - shut)}
output: {every: 1}
