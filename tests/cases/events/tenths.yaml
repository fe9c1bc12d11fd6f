# Three waits of 0.1 end on the third tick, though there is no plant, so the release there beats the time-out.
# expect: served.mean = 0.3
# expect: gave_up.count = 0
dt: 0.1
duration: 20
resources: {desk: {capacity: 1}}
processes:
  holder: {start: 0, steps: [request: desk, {repeat: 3, do: [wait: 0.1]}]}
  asker:
    start: 0
    steps:
      - request: {resource: desk, timeout: 0.3, else: [tally: {gave_up: time}, exit]}
      - tally: {served: time}
