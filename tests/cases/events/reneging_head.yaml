# Nobody passes the large request, and those behind it are served the moment that it gives up.
# expect: small_at.min = 4
# expect: small_at.max = 4
# expect: small_at.count = 2
# expect: gave_up.mean = 4
# expect: pool.queue.max = 3
# expect: pool.queue.mean = 0.35
# expect: pool.busy.mean = 0.6
duration: 20
resources: {pool: {capacity: 3}}
processes:
  holder: {start: 0, steps: [request: pool, wait: 10]}
  large:
    start: 1
    steps:
      - request: {resource: pool, units: 3, timeout: 3, else: [tally: {gave_up: time}, exit]}
      - wait: 100
  small: {start: 2, count: 2, steps: [request: pool, tally: {small_at: time}, wait: 1]}
