# A victim keeps its other resource, leaves the queue that it was in, and returns ahead of its equals.
# expect: got_b.mean = 9
# expect: rival_b.mean = 4
# expect: rival_a.mean = 10
# expect: equal_a.mean = 11
# expect: other_at.mean = 10
duration: 30
resources: {a: {capacity: 1}, b: {capacity: 1}, other: {capacity: 1}}
processes:
  blocker: {start: 0, steps: [request: b, wait: 4]}
  victim: {start: 0, steps: [request: other, request: a, request: b, tally: {got_b: time}, wait: 1]}
  for_b: {start: 1, steps: [request: b, tally: {rival_b: time}, wait: 5]}
  for_a: {start: 1, steps: [request: a, tally: {rival_a: time}, wait: 1]}
  for_other: {start: 1, steps: [request: other, tally: {other_at: time}]}
  equal: {start: 2, steps: [request: {resource: a, preempt: true}, tally: {equal_a: time}]}
  urgent: {start: 3, steps: [request: {resource: a, priority: 1, preempt: true}, wait: 3]}
