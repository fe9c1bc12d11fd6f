# A sensor sees the pressure of a network, with a dead end, on the tick on which the supply changes. It is 4/13 of that.
# expect: sensor@0 = 2.769230769231 +- 1e-7
# expect: sensor@4 = 1.538461538462 +- 1e-7
# expect: sensor@12 = -0.923076923077 +- 1e-7
duration: 13
dt: 1
functions: {"flow(dp)": sign(dp) * sqrt(abs(dp))}
operators:
  - {id: supply, op: expression, value: 9 - time}
  - {id: sensor, op: bias, offset: 0, inputs: {u: shut}}
unknowns:
  p: {zero: flow(supply - p) - 1.5 * flow(p) - flow(p - shut)}
  shut: {zero: flow(p - shut)}
output: {every: 1}
