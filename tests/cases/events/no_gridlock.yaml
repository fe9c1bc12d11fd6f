# None of these circles fails the run: one has a time-out, one a holder outside it, one a shift to come,
# one a helper that will end, and one another resource that would do.
# expect: time = 10
# expect: timed.a.queue.final = 1
duration: 10
environments:
  timed:
    resources: {a: {}, b: {}}
    processes:
      p: {start: 0, steps: [request: a, wait: 1, request: {resource: b, timeout: 50}]}
      q: &q {start: 0, steps: [request: b, wait: 1, request: a]}
  shared:
    resources: {a: {capacity: 2}, b: {}}
    processes:
      p: &p {start: 0, steps: [request: a, wait: 1, request: b]}
      q: *q
      other: {start: 0, steps: [request: a, wait: 50]}
  shifts:
    resources: {a: {schedule: [[0, 1], [50, 2]]}, b: {}}
    processes: {p: *p, q: *q}
  either:
    resources: {a: {}, b: {}, c: {}}
    processes:
      p: {start: 0, steps: [request: a, wait: 1, request: {any: [b, c]}]}
      q: *q
      other: {start: 0, steps: [request: c, wait: 50]}
  helped:
    resources: {a: {}, b: {}}
    processes:
      p: {start: 0, steps: [request: a, spawn: helper, wait: {process: helper}]}
      helper: {steps: [wait: 50]}
      q: *q
