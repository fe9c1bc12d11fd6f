# Operators see an unknown as it is after the signals of their own tick: root = (t + 1)^(1/3), and next = root + 1 + t.
# expect: seen@7 = 2 +- 1e-8
# expect: last@7 = 10 +- 1e-8
# expect: slow@8 = 2 +- 1e-8
# expect: total@3 = 3.7021706202 +- 1e-7
# expect: gap.min = 0 +- 1e-7
# expect: gap.max = 0 +- 1e-7
duration: 10
dt: 1
init: none
runs: 9
operators:
  - {id: last, op: expression, value: next}
  - {id: seen, op: bias, offset: 0, inputs: {u: root}}
  - {id: slow, op: bias, offset: 0, period: 7, inputs: {u: root}}
  - {id: total, op: integrator, inputs: {u: root}}
  - {id: source, op: expression, value: time + 1}
  - {id: gap, op: expression, value: root - written}
equations: {written: cbrt(source)}
unknowns:
  root: {guess: 1, lo: 0, zero: root^3 - source}
  next: {zero: next - seen - root^3}
output: {every: 1}
