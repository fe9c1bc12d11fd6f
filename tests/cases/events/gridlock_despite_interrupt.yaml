# An interrupt frees no holding, and the stop comes too late.
# refuse: deadlock 'p' 'q'
duration: 100
resources: {a: {}, b: {}}
processes:
  p: {start: 2, steps: [request: a, wait: 1, request: b]}
  q: {start: 2, steps: [request: b, wait: 1, request: a]}
  helper: {start: 50, steps: [interrupt: p, wait: 100, stop]}
