# At rest from the start, the block breaks loose only on the crests of the push, forward and then back.
# expect: x@3 = 0.0004464300814 +- 1e-10
# expect: v@3 = 0 +- 0
# expect: x@100 = 0 +- 1e-10
# expect: moved.count = 16
# expect: moved.min = 1.4299604532 +- 1e-6
duration: 101
continuous:
  v: {initial: 0, rate: 1.01 * sin(time) - sign(v)}
  x: {initial: 0, rate: v}
triggers: [{when: v > 0, do: [tally: {moved: time}]}]
output: {every: 1}
