# Seeds in which features cross. Each has much in flight at 7.25, where the fuzzers save it.
duration: 20
sets: {job: [gear, shaft], station: [lathe, drill]}
tables:
  route: {key: [job, op], columns: [job, op, station, lasts], rows: [[gear, 0, lathe, 2], [gear, 1, drill, 1], [shaft, 0, drill, 3]]}
resources:
  machine: {over: station, capacity: 2, overtake: true, failures: {up: exponential(4), down: 2, clock: busy}}
stores: {done: {fields: [job, born]}}
tallies: {flow: {over: job}}
processes:
  door: {start: 0, steps: [loop: [wait: exponential(1), spawn: order]]}
  order:
    locals: {kind: bernoulli(0.5), op: 0, born: time}
    steps:
      - loop:
          - {if: "not route.has(kind, op)", then: [break]}
          - call: {process: visit, with: {place: "route.station(kind, op)", lasts: "route.lasts(kind, op)"}}
          - set: {op: op + 1}
      - put: {store: done, value: {job: kind, born: born}}
      - tally: {"flow[kind]": time - born}
      - record: {orders: {job: kind, born: born}}
  visit:
    locals: {place: 0, lasts: 0, since: time}
    steps:
      - request: {resource: "machine[place]", rank: (time - since) / lasts, priority: lasts < 2, preempt: true}
      - wait: lasts
      - release: "machine[place]"
    on_preempt: [set: {remaining: lasts}]
  lorry: {start: 0, steps: [loop: [get: {store: done, count: 3, rank: -item.born}, wait: 1]]}
results: {cost: "flow.mean + sum(machine[*].down)", late: "quantile(flow, 0.9)"}
expect: [{kind: stat, signal: done.size, stat: max, window: [1, 15], at_most: 9}]
---
duration: 20
sets: {comp: [salt, sugar]}
variables: {feed: 1}
functions: {"monod(x, K)": x / (K + x)}
tables:
  head: {grid: [speed, flow], y: m, columns: [speed, flow, m], rows: [[0, 0, 1], [0, 2, 0], [3, 0, 4], [3, 2, 2]]}
continuous:
  C: {over: comp, initial: comp, rate: "(delay(q, 3) - C) / 5 - monod(C, 2) / 9"}
  level: {initial: 0, rate: q - spill}
unknowns:
  q: {guess: 1, lo: 0, zero: "q * abs(q) - head(feed, mean(C[*]))"}
equations:
  spill: if(level >= 4, 9, 0)
  trend: der(C[salt])
interventions: [{at: 6, target: feed, value: 2}]
triggers: [{when: "delay(feed, 2) > 1.5", do: [record: {arrivals: {level: level}}]}]
results: {lost: spill.mean * time}
---
duration: 20
dt: 0.5
batches: 4
init: none
resources: {pump: {capacity: 1, shares: true, failures: {up: 3, down: "uniform(1, 5)"}}}
operators:
  - {id: control, op: pid, Kc: 1, Ti: 5, lo: 0, hi: 2, inputs: {pv: seen, sp: 1}}
continuous:
  T: {over: {i: 3}, initial: 0, rate: "if(i > 0, T[i - 1], control * (1 - pump.down)) - T"}
  speed: {initial: 1, rate: 0.1 * time - sign(speed)}
equations:
  seen: delay(T[2], 1.5)
processes:
  batch:
    start: [0, 1]
    locals: {heat: 0}
    steps: [request: pump, work: {rates: {heat: "T[1] + 0.1"}, until: heat > 3}, record: {heats: {heat: heat}}]
expect:
  - {kind: saturation, loop: control, at_most: 0.5}
  - {kind: shift, signal: seen, before: [0, 5], after: [10, 20], at_least: 0}
