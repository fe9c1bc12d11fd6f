# 2 an hour by night and 10 by day make 144 a day; a quarter of them, over 100 days, is 3600.
# expect: quarter.count = 3600 +- 240
# expect: none.count = 0
# expect: short.mean = 2.2876 +- 0.05
# expect: skewed.mean = 10 +- 0.35
duration: 100d
tables:
  calls: {columns: [hour, rate], rows: [[0, 2], [12, 10]], x_unit: 1h, per: 1h, repeat: 1d, interpolation: step}
tallies: [none]
variables: {open: 0}
parameters: {drawn: {lognormal: {mean: 10, sd: 0}}}
processes:
  some:
    start: 0
    steps:
      - loop:
          - wait: arrivals(calls, 0.25)
          - tally: {quarter: 1, short: "truncated(normal(2, 1), 1, inf)", skewed: "lognormal_mean(drawn, 5)"}
  closed: {start: 0, steps: [wait: "arrivals(calls, open)", tally: {none: 1}]}
