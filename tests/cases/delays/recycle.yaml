# An equation and an unknown that read their own past, and a wave that is only passed on.
# expect: flow@0 = 2 +- 1e-9
# expect: flow@1 = 3 +- 1e-9
# expect: flow@3 = 3.75 +- 1e-9
# expect: same@3 = 3.75 +- 1e-7
# expect: wave.final = -0.9756260055 +- 1e-7
duration: 4
variables: {feed: 1}
equations: {flow: "feed + 0.5 * delay(flow, 1)", wave: "delay(sin(5 * time), 0.5)"}
unknowns: {same: {zero: "feed + 0.5 * delay(same, 1) - same"}}
interventions: [{at: 0.5, target: feed, value: 2}]
output: {every: 1}
