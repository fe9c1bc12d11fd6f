# Work and its variable stand still during a pre-emption, and during a handler.
# expect: done.mean = 15 +- 1e-6
# expect: level_then.mean = 5 +- 1e-6
duration: 30
resources: {oven: {capacity: 1}}
processes:
  loaf:
    start: 0
    locals: {x: 0}
    steps: [request: oven, work: {rates: {x: 1}, until: x >= 10}, tally: {done: time}]
    on_interrupt: [wait: 2, tally: {level_then: x}]
  urgent: {start: 2, steps: [request: {resource: oven, priority: 1, preempt: true}, wait: 3]}
  bell: {start: 8, steps: [interrupt: loaf]}
