# With no priority of its own, an item of a priority store ranks by its value. A blocked put keeps its turn.
# expect: by_age.final = 2314
# expect: by_recency.final = 1432
# expect: by_rank.final = 3421
# expect: stack.size.max = 3
# expect: filled.mean = 1
duration: 10
variables: {by_age: 0, by_recency: 0, by_rank: 0}
stores:
  queue: {capacity: 3}
  stack: {capacity: 3, order: lifo}
  heap: {capacity: 3, order: priority}
processes:
  source:
    start: 0
    steps:
      - spawn: {process: filler, with: {v: 2}}
      - spawn: {process: filler, with: {v: 3}}
      - spawn: {process: filler, with: {v: 1}}
      - spawn: {process: filler, with: {v: 4}}
  filler:
    locals: {v: 0}
    steps:
      - put: {store: queue, value: v}
      - put: {store: stack, value: v}
      - put: {store: heap, value: v}
      - {if: v == 4, then: [tally: {filled: time}]}
  taker:
    start: 1
    locals: {a: 0, b: 0, c: 0}
    steps:
      - repeat: 4
        do:
          - get: {store: queue, into: a}
          - get: {store: stack, into: b}
          - get: {store: heap, into: c}
          - set: {by_age: 10 * by_age + a, by_recency: 10 * by_recency + b, by_rank: 10 * by_rank + c}
          - wait: 1
