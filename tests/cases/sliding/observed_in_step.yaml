# The shares are 0.5 for a, and 0.25 + time / 16 for b, so they pass each other at time 4.
# expect: highest.mean = 0.5625 +- 1e-6
# expect: highest.min = 0.5 +- 2e-6
# expect: highest.final = 0.75 +- 1e-9
# expect: lowest.mean = 0.4375 +- 1e-6
# expect: lowest.max = 0.5 +- 2e-6
# expect: either.mean = 0.5625 +- 1e-6
# expect: both.mean = 0.4375 +- 1e-6
# expect: both.min = 0.25 +- 1e-9
# expect: seen.mean = 0.375 +- 1e-9
duration: 8
continuous:
  a: {initial: 1, rate: "1 - if(a >= 1, 2, 0)"}
  b: {initial: 1, rate: "0.5 + time / 8 - if(b < 1, 0, 2)"}
equations:
  highest: if(max(a, b) >= 1, 1, 0)
  lowest: if(min(a, b) >= 1, 1, 0)
  either: if(a >= 1 or b >= 1, 1, 0)
  both: if(a >= 1 and b >= 1, 1, 0)
processes: {reader: {start: 2, steps: [tally: {seen: both}]}}
