# A circle that the model can break by itself does not fail the run.
# expect: time = 10
# expect: a.queue.final = 1
duration: 10
resources: {a: {}, b: {}}
processes:
  p: {start: 0, steps: [request: a, wait: 1, request: b]}
  q: {start: 0, steps: [request: b, wait: 1, request: a]}
  watchdog: {start: 50, steps: [kill: p]}
