# A run that stops does not fail, however long it is.
# expect: time = 70000
duration: 80000
resources: {a: {}, b: {}}
processes:
  p: {start: 2, steps: [request: a, wait: 1, request: b]}
  q: {start: 2, steps: [request: b, wait: 1, request: a]}
  clock: {start: 0, steps: [loop: [wait: 1]]}
  closing: {start: 70000, steps: [stop]}
