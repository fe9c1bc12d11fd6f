# The second interrupt waits for the first handler and sees its `remaining`; a request keeps rank and deadline.
# expect: left.max = 8
# expect: left.min = 4
# expect: done.mean = 10
# expect: served.mean = 6
# expect: behind.mean = 7
# expect: expired.mean = 5
# expect: opened.mean = 5
duration: 30
variables: {open: 0}
resources: {desk: {capacity: 1}, never: {capacity: 0}}
processes:
  job:
    start: 0
    steps: [wait: 10, tally: {done: time}]
    on_interrupt: [tally: {left: remaining}, wait: 3, set: {remaining: remaining / 2}]
  holder: {start: 0, steps: [request: desk, wait: 6]}
  asker: {start: 1, steps: [request: desk, tally: {served: time}, wait: 1], on_interrupt: [wait: 1]}
  follower: {start: 1.5, steps: [request: desk, tally: {behind: time}]}
  hopeless:
    start: 0
    steps: [request: {resource: never, timeout: 3, else: [tally: {expired: time}]}]
    on_interrupt: [wait: 3]
  watcher: {start: 0, steps: [until: open, tally: {opened: time}], on_interrupt: [wait: 3]}
  bell:
    start: 2
    steps: [interrupt: job, interrupt: job, interrupt: asker, interrupt: hopeless, interrupt: watcher, wait: 1, set: {open: 1}]
