# Branches and loops: the sum of the odd numbers below 10, three times over.
# expect: total.final = 75
# expect: skipped.count = 15
variables: {total: 0}
processes:
  p:
    start: 0
    locals: {i: 0}
    steps:
      - repeat: 0.3 / 0.1
        do:
          - set: {i: 0}
          - while: i < 10
            do:
              - if: mod(i, 2) == 1
                then: [set: {total: total + i}]
                else: [tally: {skipped: i}]
              - set: {i: i + 1}
              - wait: 0.25
      - repeat: 0
        do: [set: {total: -1}]
---
# Nested counts survive waits, and exit leaves every loop.
# expect: turn.count = 7
# expect: turn.max = 7
processes:
  p:
    start: 0
    steps:
      - loop:
          - repeat: 2
            do:
              - repeat: 2
                do: [wait: 1, tally: {turn: time}, {if: turn.count == 7, then: [exit]}]
---
# A stop releases nothing, and no later step runs.
# expect: time = 3
# expect: desk.busy.final = 1
# expect: x.final = 0
duration: 10
variables: {x: 0}
resources: {desk: {capacity: 1}}
processes:
  p: {start: 0, steps: [request: desk, wait: {till: 3}, stop, set: {x: 1}]}
---
# Assignments go in written order, and conditions see them together.
# expect: b.final = 5
# expect: differed.count = 0
duration: 5
variables: {a: 0, b: 0}
triggers: [{when: a != b, do: [tally: {differed: 1}]}]
processes:
  p: {start: 1, locals: {x: 0}, steps: [set: {x: 4, a: x + 1, b: a}, log: done, log: {kind: note, value: x}]}
---
# Defaults are taken when a process starts or is spawned, after `with`, and see the locals before them.
# expect: born.min = 2
# expect: born.max = 4
# expect: doubled.min = 2
# expect: doubled.max = 20
# expect: number.mean = 3
variables: {n: 0}
processes:
  source:
    start: 4
    steps: [set: {n: 4}, spawn: {process: p, with: {x: 10}}, set: {n: 5}, spawn: p, set: {n: 100}]
  p:
    start: 2
    locals: {at: time, x: 1, y: 2 * x, id: n}
    steps: [tally: {born: at, doubled: y, number: id}]
---
# A ramp runs by itself.
# expect: seen.mean = 5
# expect: valve.final = 10
duration: 20
init: none
operators: [{id: valve, op: schedule, value: 0}]
processes:
  p: {start: 2, steps: [ramp: {target: valve, to: 10, over: 10}, wait: 5.5, tally: {seen: valve}]}
---
# Children are reached by an index, and share their parent's tally.
# expect: cell[0].x.final = 10
# expect: cell[2].x.final = 12
# expect: seen.mean = 11
# expect: seen.count = 3
tallies: [seen]
environments:
  cell:
    count: 3
    variables: {x: 0}
    processes:
      report: {steps: [tally: {seen: x}]}
processes:
  p:
    start: 0
    locals: {i: 0}
    steps:
      - while: i < 3
        do:
          - set: {"cell[i].x": 10 + i}
          - spawn: cell[i].report
          - wait: 1
          - set: {i: i + 1}
---
# Tables are looked up, sampled, and give arrival rates: 300 are expected, all in the first 100.
# expect: arrival.count = 300 +- 60
# expect: arrival.max = 99 +- 1
# expect: weight.mean = 7 +- 0.4
# expect: rate.mean = 3
duration: 200
tables:
  demand: {x: [0, 100], y: [3, 0], interpolation: step}
  sizes: {x: [4, 8], y: [1, 3]}
processes:
  p:
    start: 0
    steps:
      - loop: [wait: arrivals(demand), tally: {arrival: time, weight: empirical(sizes), rate: demand(time)}]
