# Processes choose resources, stores, variables and tallies as they run.
# expect: flow[gear].mean = 2
# expect: flow[shaft].mean = 4.5
# expect: done[shaft][drill].final = 2
# expect: done[gear][lathe].final = 2
# expect: done[gear][drill].final = 0
# expect: machine[lathe].busy.max = 2
# expect: bin[shaft].size.final = 2
# expect: made.final = 4
duration: 7
sets: {job: [gear, shaft], station: [lathe, drill]}
parameters:
  route: {over: job, value: [lathe, drill]}
  lasts: {over: job, value: 2 + job}
resources: {machine: {over: station, capacity: [2, 1]}}
stores: {bin: {over: job, capacity: 2}}
variables: {done: {over: [job, station]}}
tallies: {flow: {over: job}}
equations: {made: "sum(bin[*].size)"}
processes:
  door:
    start: 0
    count: 2
    steps: [spawn: {process: order, with: {kind: gear}}, spawn: {process: order, with: {kind: shaft}}]
  order:
    locals: {kind: 0}
    steps:
      - request: machine[route[kind]]
      - wait: lasts[kind]
      - release: machine[route[kind]]
      - set: {"done[kind][route[kind]]": "done[kind][route[kind]] + 1"}
      - put: {store: "bin[kind]", value: 1}
      - tally: {"flow[kind]": time}
