# M/G/1 with jobs uniform on (0, 2) at load 0.7. First come, first served waits 0.7 * (4/3) / 0.6 = 1.5556, and so
# does a random order. Shortest first waits the mean of 0.46667 / (1 - 0.175 x^2)^2 (Phipps, 1956), which is 1.1153.
# expect: shortest.waited.mean = 1.1153 +- 0.03
# expect: random.waited.mean = 1.5556 +- 0.05
duration: 400000
environments:
  shortest:
    parameters: {luck: 0}
    resources: {mill: {}}
    processes: &shop
      door: {start: 0, steps: [loop: [wait: exponential(1 / 0.7), spawn: job]]}
      job:
        locals: {since: time, size: "uniform(0, 2)"}
        steps:
          - request: {resource: mill, rank: "luck * uniform(0, 1) - (1 - luck) * size"}
          - tally: {waited: time - since}
          - wait: size
  random: {parameters: {luck: 1}, resources: {mill: {}}, processes: *shop}
