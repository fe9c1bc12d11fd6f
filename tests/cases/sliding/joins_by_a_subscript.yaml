# A meter is switched at time 2 to a tank that spills 1 a second.
# expect: m.final = 8 +- 1e-7
duration: 10
variables: {chosen: 1}
parameters: {q: {over: {i: 2}, value: [1, 0]}}
continuous:
  L: {over: {i: 2}, initial: 0.5, rate: "q[i] - if(L[i] >= 1, 2, 0)"}
  m: {initial: 0, rate: "if(L[chosen] >= 1, 2, 0)"}
processes: {p: {start: 2, steps: [set: {chosen: 0}]}}
