# A spawn runs before what was already due, `wait: 0` after it, a schedule first and a time-out last.
# expect: log.final = 1234567
# expect: seen.mean = 2
duration: 10
variables: {log: 0}
resources:
  desk: {capacity: 0}
  shift: {capacity: 1, schedule: [[5, 2]]}
processes:
  impatient:
    start: 0
    steps:
      - request: {resource: desk, timeout: 5, else: [set: {log: 10 * log + 7}]}
  first:
    start: 5
    steps:
      - tally: {seen: shift.capacity}
      - spawn: {process: child, with: {digit: 2}}
      - spawn: {process: child, with: {digit: 3}}
      - set: {log: 10 * log + 1}
      - wait: 0
      - set: {log: 10 * log + 6}
  child:
    locals: {digit: 0}
    steps: [set: {log: 10 * log + digit}]
  later:
    start: 1
    steps: [wait: 4, set: {log: 10 * log + 5}]
  second:
    start: 5
    steps: [set: {log: 10 * log + 4}]
