# An event ends the upper weir's slide. The lower one goes on spilling its own 3, whoever reads it and whenever.
# expect: upper.min = 0 +- 0
# expect: lower.min = 3 +- 1e-9
# expect: lower.max = 4 +- 1e-9
# expect: seen.mean = 3 +- 1e-9
# expect: falls.mean = 4 +- 1e-9
# expect: falls.count = 1
duration: 8
variables: {feed: 1}
continuous:
  a: {initial: 5, rate: feed - upper + 0 * b}
  b: {initial: 5, rate: 3 + upper - lower}
equations: {upper: "if(a >= 5, 100, 0)", lower: "if(b >= 5, 100, 0)"}
processes: {upset: {start: 4, steps: [set: {feed: -5}, tally: {seen: lower}]}}
triggers: [{when: a < 5, do: [tally: {falls: time}]}]
