# The lowest priority goes first, then the latest grant; victims return by priority, then by their grants.
# expect: early.mean = 11
# expect: late.mean = 14
# expect: middle.mean = 10
# expect: tool.utilization.max = 1
duration: 30
resources: {tool: {capacity: 3}}
processes:
  early_job: {start: 0, steps: [request: tool, wait: 10, tally: {early: time}]}
  middle_job: {start: 0, steps: [request: {resource: tool, priority: 1}, wait: 10, tally: {middle: time}]}
  late_job: {start: 1, steps: [request: tool, wait: 9, tally: {late: time}]}
  long: {start: 2, steps: [request: {resource: tool, priority: 2, preempt: true}, wait: 4]}
  short: {start: 3, steps: [request: {resource: tool, priority: 2, preempt: true}, wait: 1]}
