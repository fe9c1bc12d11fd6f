# At time 4 a wait for a time is paused as a delay, among a filter and conditions that now compile differently.
duration: 100
variables: {u: 0}
continuous: {x: {initial: 0, rate: 1}}
resources: {r: {capacity: 1}}
stores: {s: {}}
processes:
  picker: {start: 0, steps: [put: {store: s, value: 1}, get: {store: s, where: item <= u}, signal: picked]}
  waiter: {start: 0, steps: [until: x >= 11, set: {u: 1}]}
  low: {start: 0, steps: [request: r, wait: {till: 10}, until: s.size == 0, tally: {woke: time}]}
  high: {start: 3, steps: [request: {resource: r, priority: 5, preempt: true}, wait: 2]}
events: [picked]
