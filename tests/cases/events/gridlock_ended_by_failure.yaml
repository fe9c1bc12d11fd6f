# A failure takes the large request from the head of the line, long after the first check for deadlocks.
# expect: served.mean = 69990
duration: 70000
resources: {a: {capacity: 2}, b: {}, lathe: {failures: {up: 69990, down: 1}}}
processes:
  p: {start: 0, steps: [request: a, wait: 3, request: b]}
  q: {start: 0, steps: [request: b, wait: 2, request: a, tally: {served: time}]}
  large: {start: 1, steps: [request: lathe, request: {resource: a, units: 2}]}
  clock: {start: 0, steps: [loop: [wait: 1]]}
