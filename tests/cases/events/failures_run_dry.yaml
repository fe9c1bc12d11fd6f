# One unit or the other is always down, but no repair can end these waits. The late ones are not lost.
# expect: time <= 200
# expect: woken.count = 2
resources: {a: {capacity: 14, failures: {up: 2, down: 3, clock: busy}}, none: {capacity: 0}}
events: [go]
variables: {flag: 0}
stores: {empty: {}}
tanks: {dry: {capacity: 1}}
processes:
  listener: {start: [0, 2.5], steps: [request: a, wait: {event: go}]}
  watcher: {start: [0, 2.5], steps: [request: a, until: flag > 0]}
  getter: {start: [0, 2.5], steps: [request: a, get: empty]}
  drainer: {start: [0, 2.5], steps: [request: a, get: {tank: dry, amount: 1}]}
  asker: {start: [0, 2.5], steps: [request: a, request: none]}
  sleeper: {start: 0, steps: [request: a, wait: 21, tally: {woken: time}]}
  late: {start: 0, steps: [request: a, until: time >= 103, tally: {woken: time}]}
