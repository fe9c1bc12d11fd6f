# After a drop nobody is evicted, a partial release admits nobody, and ending releases the rest.
# expect: next_at.mean = 8
# expect: crew.busy.mean = 2.4
# expect: crew.utilization.mean = 1.5
# expect: crew.busy.final = 1
duration: 10
resources: {crew: {capacity: 3, schedule: [[3, 1]]}}
processes:
  big:
    start: 0
    steps:
      - request: {resource: crew, units: 2}
      - request: crew
      - wait: 6
      - release: {resource: crew, units: 1}
      - wait: 2
  next: {start: 1, steps: [request: crew, tally: {next_at: time}, wait: 5]}
