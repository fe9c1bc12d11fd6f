# refuse: missing_key.yaml:8 route shaft op
sets: {job: [gear, shaft], station: [lathe, drill]}
tables: {route: {file: routing.csv, key: [job, op]}}
processes:
  order:
    start: 0
    locals: {op: 1}
    steps: [loop: [wait: "route.minutes(shaft, op)", set: {op: op + 1}]]
