# Each comparison lies on the slides of both tanks, which have one share w. A feed of 1 - 0.8 w balances a spill of 2 w,
# so it is 5/7 from time 0.5. The third pair parts at time 4, and the tank that is still full keeps the same feed.
# expect: by_max.final = 6.571428571 +- 1e-7
# expect: by_mean.final = 6.571428571 +- 1e-7
# expect: by_parted.final = 6.571428571 +- 1e-7
# expect: feed.min = 0.714285714 +- 1e-7
# expect: feed.final = 0.714285714 +- 1e-7
# expect: seen.mean = 0.714285714 +- 1e-7
# expect: sampled.final = 0.714285714 +- 1e-7
duration: 9
dt: 1
continuous:
  L: {over: {i: 3}, initial: 0.5, rate: "feed - if(L[i] >= 1, 2, 0)"}
  M: {over: {i: 2}, initial: 0.5, rate: "shared - if(M[i] < 1, 0, 2)"}
  P: {over: {i: 2}, initial: 0.5, rate: "parted - if(P[i] >= 1, 2, 0)"}
  by_max: {initial: 0, rate: feed}
  by_mean: {initial: 0, rate: shared}
  by_parted: {initial: 0, rate: parted}
equations:
  feed: if(max(L[*]) >= 1, 0.2, 1)
  shared: if(mean(M[*]) > 1, 0.2, 1)
  parted: if(max(P[*]) >= 1, 0.2, 1)
operators: [{id: sampled, op: bias, offset: 0, inputs: {u: feed}}]
processes: {reader: {start: 4, steps: [tally: {seen: feed}, set: {"P[0]": 0}]}}
