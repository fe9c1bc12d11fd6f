# The large request leaves the head of the line, long after the first check for deadlocks.
# expect: served.mean = 69990
duration: 70000
resources: {a: {capacity: 2}, b: {}}
processes:
  p: {start: 0, steps: [request: a, wait: 3, request: b]}
  q: {start: 0, steps: [request: b, wait: 2, request: a, tally: {served: time}]}
  large: {start: 1, steps: [request: {resource: a, units: 2}]}
  helper: {start: 69990, steps: [suspend: large, wait: 1, resume: large]}
  clock: {start: 0, steps: [loop: [wait: 1]]}
