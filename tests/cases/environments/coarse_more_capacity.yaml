# The coarse queue of three is served at once by a larger fine capacity.
# expect: done.count = 4
# expect: done.min = 3
# expect: done.max = 5
# expect: lathe.queue.max = 0
duration: 10
init:
  coarse:
    until: 2
    model:
      resources: {lathe: {capacity: 1}}
      processes: {part: {start: 0, count: 4, steps: &s [request: lathe, wait: 5, tally: {done: time}]}}
resources: {lathe: {capacity: 4}}
processes: {part: {start: 0, count: 4, steps: *s}}
