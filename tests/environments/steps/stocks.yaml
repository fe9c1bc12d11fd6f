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
