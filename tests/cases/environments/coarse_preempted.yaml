# A victim and a running handler go on after the hand-over.
# expect: low.final = 6
# expect: high.final = 2
# expect: fixed.final = 1
# expect: job.final = 7
duration: 10
init:
  coarse:
    until: 3
    model:
      resources: &r {m: {capacity: 1}}
      processes: &p
        a: {start: 0, steps: [request: m, wait: 5, tally: {low: time}]}
        b: {start: 1, steps: [request: {resource: m, priority: 1, preempt: true}, wait: 4, tally: {high: time}]}
        c: {start: 0, steps: [wait: 8, tally: {job: time}], on_interrupt: [wait: 2, tally: {fixed: time}]}
        d: {start: 2, steps: [interrupt: c, wait: 100]}
resources: *r
processes: *p
