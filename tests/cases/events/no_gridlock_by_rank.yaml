# The small request outranks the large one, and is served when the other holder is done.
# expect: a.queue.final = 2
duration: 8
resources: {a: {capacity: 2}, b: {}}
processes:
  p: {start: 0, steps: [request: a, wait: 5, request: b]}
  other: {start: 0, steps: [request: a, wait: 10]}
  large: {start: 1, steps: [request: {resource: a, units: 2, rank: 0}]}
  q: {start: 0, steps: [request: b, wait: 2, request: {resource: a, rank: 1}]}
