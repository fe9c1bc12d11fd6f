# A call has its own locals, fresh each time, and its holdings are the caller's.
# expect: done.mean = 9
# expect: mine.mean = 7
# expect: desk.busy.mean = 1
# expect: seen.mean = 4.5
resources: {desk: {}}
processes:
  p:
    start: 0
    locals: {x: 7}
    steps:
      - call: take
      - call: {process: serve, with: {x: x - 5}}
      - call: serve
      - release: desk
      - tally: {done: time, mine: x}
  take: {steps: [request: desk]}
  serve:
    locals: {x: 1, twice: 2 * x, sum: 0}
    steps:
      - set: {sum: sum + x + twice}
      - wait: sum
      - tally: {seen: sum}
---
# Break leaves only the innermost loop, also from a time-out's else, and loops inside calls are their own.
# expect: turn.count = 6
# expect: done.mean = 8
events: never
processes:
  p:
    start: 0
    steps:
      - repeat: 5
        do:
          - call: inner
          - if: turn.count >= 6
            then: [break]
      - loop:
          - wait: {event: never, timeout: 2, else: [break]}
      - tally: {done: time}
  inner:
    locals: {i: 0}
    steps:
      - while: true
        do:
          - repeat: 9
            do: [wait: 1, break, tally: {turn: 0}]
          - tally: {turn: 1}
          - set: {i: i + 1}
          - {if: i == 2, then: [break]}
---
# The innermost handler runs, with its own locals. Exit in a call ends the whole process.
# expect: outer.count = 2
# expect: outer.mean = 1
# expect: inner.mean = 5
# expect: ended.mean = 14
# expect: after.count = 0
processes:
  p:
    start: 0
    locals: {x: 1}
    steps: [wait: 2, call: plain, call: {process: careful, with: {x: 5}}, tally: {after: 1}]
    on_interrupt: [tally: {outer: x}]
  plain: {locals: {x: 2}, steps: [wait: 2]}
  careful:
    locals: {x: 0}
    steps: [call: plain, tally: {ended: time}, exit]
    on_interrupt: [tally: {inner: x}, call: {process: pause, with: {span: x}}, set: {remaining: remaining + cause}]
  pause: {locals: {span: 0}, steps: [wait: span]}
  bell: {start: [1, 3, 5], steps: [interrupt: {process: p, cause: 3}]}
---
# A call with an index runs in that child, and may work, get and ask for its unit.
# expect: bay[0].got.mean = 1.5 +- 1e-6
# expect: bay[1].got.mean = 4.5 +- 1e-6
environments:
  bay:
    count: 2
    resources: {door: {}}
    stores: {bin: {}}
    processes:
      fill:
        locals: {goal: 1, level: 0, door_unit: 9, item_got: 0}
        steps:
          - request: {resource: door, unit: door_unit}
          - work: {rates: {level: 2}, until: level >= goal}
          - put: {store: bin, value: time}
          - get: {store: bin, into: item_got, where: item >= door_unit}
          - tally: {got: item_got + door_unit}
processes:
  p:
    start: 0
    locals: {i: 0}
    steps:
      - repeat: 2
        do: [call: {process: "bay[i].fill", with: {goal: 3 + 3 * i}}, set: {i: i + 1}]
