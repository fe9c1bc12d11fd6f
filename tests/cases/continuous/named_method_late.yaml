# A named method is as accurate on a late clock as on an early one: x = cos(314).
# expect: x.final = 0.98734406 +- 2e-6
duration: 30d + 1
variables: {u: 0}
continuous:
  x: {initial: 1, rate: u*v}
  v: {initial: 0, rate: -u*x}
processes:
  p: {start: 30d, steps: [set: {u: 314}]}
solver: {method: rkf45}
