# The shift with a second unit is past.
# refuse: deadlock 'p' 'q'
duration: 100
resources: {a: {schedule: [[0, 2], [1, 1], [500, 1]]}, b: {}}
processes:
  p: {start: 2, steps: [request: a, wait: 1, request: b]}
  q: {start: 2, steps: [request: b, wait: 1, request: a]}
