# A check sees the blend of an equation that is not in the output; the command fails if the check does.
# expect: a.final = 1
duration: 10
output: {every: 1, signals: [a]}
continuous: {a: {initial: 0, rate: 1 - spill}}
equations: {spill: "if(a >= 1, 5, 0)"}
expect: [{kind: stat, signal: spill, stat: max, window: [2, 10], at_least: 0.999, at_most: 1.001}]
