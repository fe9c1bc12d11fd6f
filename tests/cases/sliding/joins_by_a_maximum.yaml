# A slides from the start, and B falls below it at time 2. The feed is 0.2 until then, and 5/7 after.
# expect: used.final = 5.4 +- 1e-7
duration: 9
continuous:
  A: {initial: 1, rate: "feed - if(A > 1, 2, 0)"}
  B: {initial: 2, rate: -0.5}
  used: {initial: 0, rate: feed}
equations: {feed: "if(max(A,B) > 1, 0.2, 1)"}
