# A change of the feed moves the spill at once, and a lower feed ends the slide.
# expect: high.mean = 4 +- 1e-12
# expect: dry.mean = 6 +- 1e-12
# expect: dry.count = 1
duration: 8
variables: {feed: 1}
continuous: {level: {initial: 5, rate: feed - spill}}
equations: {spill: "if(level >= 5, 100, 0)"}
interventions: [{at: 4, target: feed, value: 5}, {at: 6, target: feed, value: -1}]
triggers:
  - {when: spill > 3, do: [tally: {high: time}]}
  - {when: spill < 0.1, do: [tally: {dry: time}]}
output: {every: 4}
