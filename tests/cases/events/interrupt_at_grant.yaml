# A wait has one outcome: a request that was granted stays granted, and the interrupt falls on the next wait.
# expect: done.mean = 10
# expect: handled.count = 1
# expect: desk.busy.mean = 0.5
duration: 20
resources: {desk: {capacity: 1}}
processes:
  holder: {start: 0, steps: [request: desk, wait: 5, release: desk, interrupt: asker]}
  asker:
    start: 1
    steps: [request: desk, wait: 3, tally: {done: time}]
    on_interrupt: [tally: {handled: time}, wait: 2]
