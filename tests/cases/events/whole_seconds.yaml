# A hundred waits of 0.07 end on the tick at 7, so the release there beats the time-out.
# expect: served.mean = 7
# expect: gave_up.count = 0
duration: 20
resources: {desk: {capacity: 1}}
processes:
  holder: {start: 0, steps: [request: desk, {repeat: 100, do: [wait: 0.07]}]}
  asker:
    start: 0
    steps:
      - request: {resource: desk, timeout: 7, else: [tally: {gave_up: time}, exit]}
      - tally: {served: time}
