# A tally over a set pools its elements, for quantiles and conditions too.
# expect: stay[urgent].mean = 1
# expect: stay[routine].mean = 6
# expect: stay.mean = 4.333333333
# expect: stay.count = 3
# expect: median.final = 4
# expect: worst.final = 6
# expect: third.final = 3
duration: 5
sets: {class: [urgent, routine]}
tallies: {stay: {over: class}}
variables: {third: 0}
processes:
  p:
    start: 1
    locals: {kind: routine}
    steps: [tally: {"stay[urgent]": 1}, wait: 1, tally: {"stay[kind]": 4}, wait: 1, tally: {"stay[kind]": 8}]
triggers: [{when: stay.count >= 3, do: [set: {third: time}]}]
results:
  median: quantile(stay, 0.5)
  worst: max(stay[*].mean)
