# The locals of a process's work slide too.
# expect: distance.mean = 0.625
# expect: speed.max = 0 +- 0
duration: 10
processes:
  block:
    start: [0, 1]
    locals: {v: 1, x: 0}
    steps: [work: {rates: {v: 0.2 - sign(v), x: v}, timeout: 5}, tally: {distance: x, speed: v}]
