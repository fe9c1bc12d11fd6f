# The large request comes last, but outranks the small one that would fit.
# refuse: deadlock 'p' 'q' 'large'
duration: 100
resources: {a: {capacity: 3}, b: {}}
processes:
  p: {start: 0, steps: [request: a, wait: 5, request: b]}
  other: {start: 0, steps: [request: {resource: a, units: 2}, wait: 10]}
  q: {start: 0, steps: [request: b, wait: 1, request: {resource: a, rank: 0}]}
  large: {start: 2, steps: [request: {resource: a, units: 3, rank: 1}]}
