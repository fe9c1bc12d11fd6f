# A job shop with routings, set-ups and breakdowns. Try --set rule=fifo, or --set rule=earliest_due.
duration: 200d
runs: 20
sets: {job: [gear, shaft, flange], station: [lathe, mill, drill], rules: [fifo, shortest, earliest_due]}
parameters: {rule: shortest, setup: 5min}
tables: {route: {file: job_shop_routes.csv, key: [job, op]}}
resources:
  machine: {over: station, failures: {up: exponential(8h), down: exponential(30min), clock: busy}}
variables: {tooled_for: {over: station, value: gear}}
tallies: {hours_in_shop: {over: job}}
processes:
  door: {start: 0, steps: [loop: [wait: exponential(40min), spawn: order]]}
  order:
    locals:
      {kind: "discrete(gear, 3, shaft, 5, flange, 2)", released: time, due: "time + uniform(2h, 8h)", op: 1, at: 0, work: 0}
    steps:
      - while: route.has(kind, op)
        do:
          - set: {at: "route.station(kind, op)", work: "erlang(2, route.minutes(kind, op) * 1min)", op: op + 1}
          - request: {resource: "machine[at]", rank: "choose(rule, 0, -work, -due)"}
          - set: {work: "work + if(tooled_for[at] == kind, 0, setup)", "tooled_for[at]": kind}
          - wait: work
          - release: machine[at]
      - tally: {"hours_in_shop[kind]": (time - released) / 1h, late: time > due}
