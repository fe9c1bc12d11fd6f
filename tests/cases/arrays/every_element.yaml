# An intervention and `statistics` take [*], over arrays and over children.
# expect: f[salt].mean = 2
# expect: f[sugar].mean = 4
# expect: room[1].T.final = 7
# expect: room[0].T.final = 6
# expect: high.final = 6 +- 0.06
duration: 10
sets: {comp: [salt, sugar]}
variables: {f: {over: comp, value: [1, 2]}}
environments:
  room: {count: 2, variables: {T: index}}
interventions:
  - {at: 5, target: "f[*]", action: scale, value: 3}
  - {at: 5, target: "room[*].T", action: shift, value: 6}
statistics: {"f[*]": {quantiles: [0.9]}, "room[*].T": {quantiles: [0.5]}}
results: {high: "quantile(f[sugar], 0.9)"}
