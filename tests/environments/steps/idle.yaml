# A condition that no failure can meet.
# expect: time = 1
resources: {m: {capacity: 2, failures: {up: 3, down: 1}}}
processes: {p: {start: 0, steps: [wait: 1, until: m.down >= 3]}}
---
# One whose other half nobody is left to set.
# expect: time = 1
resources: {m: {failures: {up: 3, down: 1}}}
variables: {armed: 0}
triggers: [{when: m.down > 0 and armed, do: [tally: {alarms: 1}]}]
processes: {p: {start: 0, steps: [wait: 1, until: m.busy > 0]}}
---
# One that a failure does meet.
# expect: time = 3
# expect: woke.final = 3
resources: {m: {capacity: 2, failures: {up: 3, down: 1}}}
processes: {p: {start: 0, steps: [until: m.down >= 2, tally: {woke: time}]}}
---
# An equation and an integral of what fails wake nobody.
# expect: time = 5
# expect: lost.final = 1 +- 1e-9
# expect: working.mean = 0.8
resources: {m: {failures: {up: 3, down: 1}}}
equations: {working: 1 - m.down}
continuous: {lost: {initial: 0, rate: m.down}}
processes: {p: {start: 0, steps: [wait: 5]}}
---
# But an integral that is awaited does.
# expect: woke.final = 7.5 +- 1e-6
resources: {m: {failures: {up: 3, down: 1}}}
continuous: {lost: {initial: 0, rate: m.down}}
processes: {p: {start: 0, steps: [until: lost >= 1.5, tally: {woke: time}]}}
---
# A request whose other part can never be had, while some unit is always down.
# expect: time = 20
resources:
  m: {capacity: 60, failures: {up: exponential(1), down: exponential(1)}}
  none: {capacity: 0}
processes: {p: {start: 20, steps: [request: {all: [m, none]}]}}
---
# The same for a pre-emption that has no victim.
# expect: time = 20
resources: {m: {capacity: 60, failures: {up: exponential(1), down: exponential(1)}}}
processes: {p: {start: 20, steps: [request: {resource: m, units: 61, preempt: true}]}}
---
# Holders that wait for a partner, of whom some are always paused.
# expect: time = 20
resources: {m: {capacity: 60, failures: {up: exponential(1), down: exponential(1)}}}
rendezvous: [door]
processes:
  p: {start: 0, count: 60, steps: [request: m, host: door]}
  q: {start: 20, steps: [wait: 0]}
---
# A holder that is paused by the failure that it waits out.
# expect: woke.final = 4
resources: {m: {failures: {up: 3, down: 1}}}
variables: {go: 0}
processes:
  p: {start: 0, steps: [request: m, until: go and m.down == 0, tally: {woke: time}]}
  q: {start: 3.5, steps: [set: {go: 1}]}
---
# A shift that no watcher can notice.
# expect: time = 1
resources: {m: {schedule: [[0, 1], [2, 2]], repeat: 4}}
processes: {p: {start: 1, steps: [until: m.capacity > 2]}}
---
# A failure takes a holder out of a line, and whoever it held up is served: at a tank,
# expect: served.final = 5
resources: {truck: {failures: {up: 5, down: 1}}}
tanks: {fuel: {capacity: 100, initial: 10}}
processes:
  big: {start: 0, steps: [request: truck, get: {tank: fuel, amount: 50}]}
  small: {start: 1, steps: [get: {tank: fuel, amount: 5}, tally: {served: time}]}
---
# at a resource,
# expect: served.final = 5
resources: {lathe: {failures: {up: 5, down: 1}}, crew: {schedule: [[0, 2], [1, 1]]}}
processes:
  big: {start: 2, steps: [request: lathe, request: {resource: crew, units: 2}]}
  small: {start: 3, steps: [request: crew, tally: {served: time}]}
---
# at a store,
# expect: served.final = 5
resources: {oven: {failures: {up: 5, down: 1}}}
stores: {s: {}}
processes:
  big: {start: 0, steps: [put: s, request: oven, get: {store: s, count: 2}]}
  small: {start: 1, steps: [get: s, tally: {served: time}]}
---
# or on seeing the queue empty.
# expect: served.final = 5
resources: {lathe: {failures: {up: 5, down: 1}}, crew: {capacity: 0}}
processes:
  big: {start: 0, steps: [request: lathe, request: crew]}
  small: {start: 1, steps: [until: crew.queue == 0, tally: {served: time}]}
---
# A repair puts a holder back in a queue.
# expect: served.final = 6
resources: {lathe: {failures: {up: 5, down: 1}}, crew: {capacity: 0}}
processes:
  big: {start: 0, steps: [request: lathe, request: crew]}
  small: {start: 5.5, steps: [until: crew.queue == 1, tally: {served: time}]}
---
# Holders of failing units that hold nobody up.
# expect: time = 1
resources: {m: {capacity: 9, failures: {up: exponential(1), down: exponential(1)}}, crew: {capacity: 0}}
stores: {s: {}}
tanks: {fuel: {capacity: 9, initial: 1}}
processes:
  p: {start: 0, count: 3, steps: [request: m, request: crew]}
  q: {start: 0, count: 3, steps: [request: m, get: {store: s, count: 2}]}
  r: {start: 0, count: 3, steps: [request: m, get: {tank: fuel, amount: 2}]}
  last: {start: 1, steps: [put: s]}
