# The boss evicts p, long after the first check for deadlocks. Then q outranks p, and both finish.
# expect: served.count = 2
# expect: served.mean = 69991
duration: 70000
resources: {a: {}, b: {}}
processes:
  p: {start: 0, steps: [request: a, wait: 1, request: b, tally: {served: time}]}
  q: {start: 0, steps: [request: b, wait: 1, request: {resource: a, priority: 1}, tally: {served: time}]}
  boss: {start: 69990, steps: [request: {resource: a, priority: 2, preempt: true}, wait: 1]}
  clock: {start: 0, steps: [loop: [wait: 1]]}
