# The tank drains at 0.7 above 1 and at 0.5 below, so nothing holds it there.
# expect: done.final = 2.114285714 +- 1e-7
duration: 10
variables: {open: 0, done: -1}
continuous:
  L: {over: {i: 2}, initial: 1.5, rate: "open * if(L[i] > 1, 0.2, 0.6)"}
  B: {initial: 0.4, rate: 0}
processes:
  drain:
    start: 0
    locals: {j: 0}
    steps:
      - work: {rates: {"L[j]": "-(0.1 + abs(floor(L[j]) - B))"}, until: "L[j] <= 0.3"}
      - set: {done: time}
