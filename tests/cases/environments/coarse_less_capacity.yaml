# Holders keep their units under a smaller fine capacity, whose schedule counts from 0.
# expect: done.count = 5
# expect: done.max = 11
# expect: lathe.busy@0 = 3
# expect: lathe.busy@4 = 1
# expect: lathe.busy@7 = 2
duration: 12
output: {every: 1}
init:
  coarse:
    until: 2
    model:
      resources: {lathe: {capacity: 2, schedule: [[1, 3]]}}
      processes: {part: {start: 0, count: 5, steps: &s [request: lathe, wait: 5, tally: {done: time}]}}
resources: {lathe: {capacity: 1, schedule: [[6, 2]]}}
processes: {part: {start: 0, count: 5, steps: *s}}
