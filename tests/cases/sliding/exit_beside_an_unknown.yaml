# An implicit method's curve leaves a surface with a slightly wrong slope, which must not show the other side.
# Each spill is at most the greatest feed, less what else leaves on the threshold.
# expect: spill.max = 0.9 +- 1e-7
# expect: drain.max = 0.85 +- 1e-7
# expect: from_zero.max = 0.9 +- 1e-7
# expect: alarms.final = 0
duration: 30
variables: {alarms: 0}
continuous:
  a: {initial: 0.5, rate: 0.7 + 0.6 * sin(time) - spill - p}
  b: {initial: 0.5, rate: 0.7 + 0.6 * sin(time) - drain - q - 0.05 * sqrt(b)}
  c: {initial: -0.5, rate: 0.3 + 0.6 * sin(time) - from_zero - r}
equations: {spill: "if(a >= 1, 6, 0)", drain: "if(b >= 1, 6, 0)", from_zero: "if(c >= 0, 6, 0)"}
unknowns: {p: {zero: p - 0.4 * a}, q: {zero: q - 0.4 * b}, r: {zero: r - 0.4 * c}}
triggers: [{when: spill > 2 or drain > 2 or from_zero > 2, do: [set: {alarms: alarms + 1}]}]
