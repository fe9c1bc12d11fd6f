# With no plant and no dt, a short ramp takes a thousand steps, each before the events of its time.
# expect: seen.final = 0.5
# expect: x.final = 0.0149950 +- 1e-9
duration: 0.02
variables: {u: 0}
continuous: {x: {initial: 0, rate: u}}
interventions: [{at: 0, target: u, value: 1, profile: ramp, over: 0.01}]
processes: {p: {start: 0.005, steps: [tally: {seen: u}]}}
