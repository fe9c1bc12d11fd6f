# Children share their parent's resource and tally, in written order.
# expect: done.count = 3
# expect: done.mean = 4
# expect: a.mine.final = 2
# expect: b.mine.final = 4
# expect: b.c.mine.final = 6
# expect: crane.queue.max = 2
duration: 10
tallies: [done]
resources: {crane: {capacity: 1}}
environments:
  a:
    processes: {p: {start: 0, steps: [request: crane, wait: 2, tally: {done: time, mine: time}]}}
  b:
    processes: {p: {start: 0, steps: [request: crane, wait: 2, tally: {done: time, mine: time}]}}
    environments:
      c:
        processes: {p: {start: 0, steps: [request: crane, wait: 2, tally: {done: time, mine: time}]}}
