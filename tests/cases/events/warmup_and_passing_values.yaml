# Statistics restart before the events at the warm-up time, and a value held for no time does not count.
# expect: x.mean = 3
# expect: x.variance = 1
# expect: x.max = 4
# expect: x.min = 2
# expect: seen.count = 2
# expect: seen.variance = 12.5
# expect: desk.queue.max = 0
# expect: desk.utilization.mean = 0.5
duration: 20
warmup: 10
variables: {x: 50}
resources: {desk: {capacity: 1}}
processes:
  p:
    start: 0
    steps:
      - tally: {seen: time}
      - request: desk
      - wait: 10
      - set: {x: 2}
      - tally: {seen: time}
      - wait: 5
      - set: {x: 99}
      - set: {x: 4}
      - tally: {seen: time}
      - wait: 0
  q: {start: 15, steps: [request: desk]}
