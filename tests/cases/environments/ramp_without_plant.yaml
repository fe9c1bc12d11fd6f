# A ramp needs no ticks: it is exact at every instant.
# expect: seen.final = 0.5
# expect: x.final = 0.015 +- 1e-15
duration: 0.02
variables: {u: 0}
continuous: {x: {initial: 0, rate: u}}
interventions: [{at: 0, target: u, value: 1, profile: ramp, over: 0.01}]
processes: {p: {start: 0.005, steps: [tally: {seen: u}]}}
