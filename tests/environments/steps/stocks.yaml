# Any-of takes the first that is free and says which; a list releases what is held.
# expect: which.mean = 0.75
# expect: which.max = 2
# expect: done.max = 10
environments:
  bay: {count: 2, resources: {door: {capacity: 1}}}
resources: {yard: {capacity: 1}}
processes:
  truck:
    start: 0
    count: 4
    locals: {k: -1}
    steps:
      - request: {any: ["bay[*].door", yard], into: k}
      - wait: 5
      - release: ["bay[*].door", yard]
      - tally: {which: k, done: time}
      - wait: 100
---
# An indexed resource is the one that the index gave when it was asked for.
# expect: which.mean = 1
# expect: bay[1].door.busy.max = 1
variables: {i: 1}
environments:
  bay: {count: 2, resources: {door: {capacity: 0}}}
resources: {shut: {capacity: 0}}
processes:
  truck:
    start: 0
    locals: {k: -1}
    steps: [request: {any: [shut, "bay[i].door"], into: k}, tally: {which: k}, wait: 1]
  keeper: {start: 1, steps: [set: {i: 0}, capacity: {"bay[1].door": 1}]}
---
# All-of holds nothing until it can have everything, and units can go back one at a time.
# expect: crane.busy.mean = 0.3
# expect: got.mean = 4
duration: 10
resources: {berth: {capacity: 1}, crane: {capacity: 2}}
processes:
  first: {start: 0, steps: [request: berth, wait: 4]}
  ship:
    start: 1
    steps:
      - request: {all: {berth: 1, crane: 2}}
      - tally: {got: time}
      - wait: 1
      - release: {resource: crane, units: 1}
      - wait: 1
---
# Each holder learns its unit, and priority passes the queue.
# expect: seat.mean = 1
# expect: seat.max = 2
# expect: urgent.mean = 5
resources: {desk: {capacity: 3}}
processes:
  clerk:
    start: 0
    count: 3
    locals: {u: -1}
    steps: [request: {resource: desk, unit: u}, tally: {seat: u}, wait: 5]
  crowd: {start: 1, count: 5, steps: [request: desk, wait: 1]}
  chief: {start: 2, steps: [request: {resource: desk, priority: 1}, tally: {urgent: time}]}
---
# A filter takes the first item that passes, now or later, and leaves the rest.
# expect: weight.min = 5
# expect: weight.max = 9
# expect: grade.final = 3
# expect: shelf.size.final = 1
# expect: none.mean = 6
variables: {grade: 0}
stores: {shelf: {fields: [mass, grade]}}
processes:
  maker:
    start: 0
    steps:
      - put: {store: shelf, value: {mass: 1}}
      - put: {store: shelf, value: {grade: 2, mass: 5}}
      - wait: 4
      - put: {store: shelf, value: {mass: 9, grade: 3}}
  taker:
    start: 1
    locals: {least: 2, w: 0}
    steps:
      - loop:
          - get:
              store: shelf
              where: item.mass >= least
              into: {w: mass, grade: grade}
              timeout: if(w < 9, inf, 2)
              else: [tally: {none: time}, exit]
          - tally: {weight: w}
---
# A full store blocks, a priority store sorts, and a plain item is `item` in a filter.
# expect: refused.mean = 1
# expect: first.final = 8
# expect: small.mean = 2
variables: {first: 0}
stores: {bin: {capacity: 3, order: priority}}
processes:
  p:
    start: 0
    locals: {item: 100}
    steps:
      - put: {store: bin, value: 2}
      - put: {store: bin, value: 8, priority: 5}
      - put: {store: bin, value: 7, priority: 1}
      - {put: bin, timeout: 1, else: [tally: {refused: time}]}
      - get: {store: bin, into: first}
      - get: {store: bin, where: item < 3, into: item}
      - tally: {small: item}
      - get: bin
---
# A filter is tested again when a variable that it reads changes, also one that is picked by an index.
# expect: sold.mean = 4
variables: {least: 9}
environments:
  shop: {count: 2, variables: {extra: 9}}
stores: {shelf: {}}
processes:
  buyer:
    start: 0
    locals: {i: 1}
    steps:
      - put: {store: shelf, value: 5}
      - put: {store: shelf, value: 1}
      - get: {store: shelf, where: item >= least}
      - tally: {sold: time}
      - get: {store: shelf, where: "item >= shop[i].extra"}
      - tally: {sold: time}
  boss: {start: 3, steps: [set: {least: 5}, wait: 2, set: {"shop[1].extra": 1}]}
---
# A tank blocks when it is short and when it is full.
# expect: drawn.mean = 3
# expect: overflow.mean = 5
# expect: oil.level.final = 5
tanks: {oil: {capacity: 10, initial: 4}}
processes:
  user: {start: 0, steps: [get: {tank: oil, amount: 5}, tally: {drawn: time}]}
  truck:
    start: 3
    steps:
      - put: {tank: oil, amount: 6}
      - put: {tank: oil, amount: 6, timeout: 2, else: [tally: {overflow: time}]}
---
# A filter follows the time, a continuous variable, a signal and a ramp, for each item.
# expect: by_time.mean = 3.25
# expect: by_window.mean = 7.125
# expect: by_level.mean = 4.5 +- 1e-9
# expect: by_signal.mean = 5
# expect: by_ramp.mean = 7.5 +- 1e-9
# expect: by_hand.mean = 6.5
duration: 20
stores: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {capacity: 0}}
variables: {u: 0}
continuous: {level: {initial: 0, rate: 2}}
operators: [{id: clock, op: clock}]
processes:
  maker:
    start: 1
    steps:
      - put: {store: a, value: 9}
      - put: {store: a, value: 3.25}
      - put: {store: b, value: 7.125}
      - put: {store: c, value: 9}
      - put: {store: d, value: 4.5}
      - put: {store: e, value: 0.55}
      - wait: 1
      - ramp: {target: u, to: 1, over: 10}
      - put: {store: f, value: 6.5}
  p: {start: 0, steps: [get: {store: a, where: time == item}, tally: {by_time: time}]}
  q: {start: 2, steps: [get: {store: b, where: time >= item and time < item + 1e-6}, tally: {by_window: time}]}
  r: {start: 0, steps: [get: {store: c, where: level >= item}, tally: {by_level: time}]}
  s: {start: 0, steps: [get: {store: d, where: clock >= item}, tally: {by_signal: time}]}
  t: {start: 0, steps: [get: {store: e, where: u > item}, tally: {by_ramp: time}]}
  v: {start: 0, steps: [get: {store: f, where: time >= item}, tally: {by_hand: time}]}
---
# Items that ripen go to those who came first, but not to one in its handler. An item that has gone keeps nobody waiting.
# expect: got.count = 2
# expect: got.mean = 6.5
# expect: who.mean = 0.75
# expect: time = 9
stores: {rack: {}}
processes:
  maker: {start: 0, steps: [put: {store: rack, value: 100}, put: {store: rack, value: 5}, put: {store: rack, value: 7}]}
  first: {start: 0.5, steps: &s [get: {store: rack, where: time >= item}, tally: {got: time, who: came}],
          locals: {came: time}, on_interrupt: [wait: 4]}
  second: {start: 1, steps: *s, locals: {came: time}}
  third: {start: 8.5, steps: *s, locals: {came: time}}
  pest: {start: 4, steps: [interrupt: first, wait: 5, get: rack]}
---
# A handler goes on when its job is pre-empted, and the job queues afterwards. It does wait for what it has requested.
# expect: handled.mean = 5
# expect: done.mean = 13
# expect: repaired.mean = 9
resources: {lathe: {capacity: 1}, crew: {capacity: 1}}
processes:
  job: {start: 0, steps: [request: lathe, wait: 8, tally: {done: time}], on_interrupt: [wait: 2, tally: {handled: time}]}
  machine: {start: 0, steps: [wait: 8], on_interrupt: [request: crew, wait: 2, tally: {repaired: time}]}
  rush:
    start: 3
    steps: [interrupt: job, interrupt: machine, wait: 1, request: {all: [lathe, crew], priority: 1, preempt: true}, wait: 4]
---
# One that is pre-empted just as its wait ends has its handler run, and then goes on with what it was given.
# expect: handled.mean = 4
# expect: woke.mean = 12
# expect: heard.mean = 7
resources: {lathe: {capacity: 1}}
events: [bell]
processes:
  job:
    start: 0
    locals: {v: 0}
    steps: [request: lathe, wait: {event: bell, into: v}, tally: {woke: time, heard: v}]
    on_interrupt: [tally: {handled: time}, wait: 1]
  rush: {start: 2, steps: [signal: {event: bell, value: 7}, request: {resource: lathe, priority: 1, preempt: true}, wait: 10]}
  pest: {start: 4, steps: [interrupt: {process: job, cause: 3}]}
---
# A variable follows the unit as a local does, but a local that has been given something else does not.
# expect: at.final = 0
# expect: at.max = 1
# expect: kept.mean = 7
variables: {at: -1}
resources: {m: {capacity: 2}, n: {capacity: 2}}
processes:
  other: {start: 0, steps: [request: {all: [m, n]}, wait: 6]}
  a: {start: 1, steps: [request: {resource: m, unit: at}, wait: 10]}
  b: {start: 1, locals: {u: 0}, steps: [request: {resource: n, unit: u}, set: {u: 7}, wait: 10, tally: {kept: u}]}
  rush: {start: 4, steps: [request: {all: [m, n], priority: 1, preempt: true}, wait: 20]}
---
# A capacity that is written holds until a rota's first shift, and a schedule that does not repeat does not wrap.
# expect: given.mean = 5
# expect: once.mean = 1
# expect: wrapped.mean = 0
duration: 3
resources:
  a: {capacity: 5, schedule: [[2, 3], [4, 2]], repeat: 6}
  b: {schedule: [[2, 3], [4, 2]]}
  c: {schedule: [[2, 3], [6, 0]], repeat: 6}
processes:
  p: {start: 1, steps: [tally: {given: a.capacity, once: b.capacity, wrapped: c.capacity}]}
