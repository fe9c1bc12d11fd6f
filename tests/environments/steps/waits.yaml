# A time-out runs `else`; a condition that holds does not, even after an earlier time-out.
# expect: late.count = 1
# expect: late.mean = 2
# expect: done.mean = 5
duration: 10
variables: {x: 0}
processes:
  p:
    start: 0
    steps:
      - {until: x > 0, timeout: 2, else: [tally: {late: time}]}
      - {until: x == 0, timeout: 1, else: [tally: {late: time}]}
      - until: {condition: x > 0, timeout: 3, else: [tally: {late: time}]}
      - tally: {done: time}
  q: {start: 5, steps: [set: {x: 1}]}
---
# Work that times out keeps its progress, and can draw on a shared variable.
# expect: paused.mean = 2
# expect: done.mean = 6 +- 1e-7
# expect: fuel.final = 85 +- 1e-6
duration: 10
continuous: {fuel: {initial: 100, rate: 0}}
processes:
  p:
    start: 0
    locals: {x: 0}
    steps:
      - work: {rates: {x: 1, fuel: -3}, until: x >= 5, timeout: 2, else: [tally: {paused: x}, wait: 1]}
      - work: {rates: {x: 1, fuel: -3}, until: x >= 5}
      - tally: {done: time}
---
# Work adds to the variable that its index names.
# expect: pot[0].heat.final = 0
# expect: pot[1].heat.final = 6 +- 1e-7
duration: 10
environments:
  pot: {count: 2, continuous: {heat: {initial: 0, rate: 0}}}
processes:
  p: {start: 0, locals: {i: 1}, steps: [work: {rates: {"pot[i].heat": 2}, timeout: 3}]}
---
# A signal wakes all that wait, with its value.
# expect: heard.count = 2
# expect: heard.mean = 7
# expect: missed.mean = 4
events: [bell]
variables: {last: 0}
processes:
  listener:
    start: 0
    count: 2
    steps:
      - wait: {event: bell, into: last}
      - tally: {heard: last}
      - wait: {event: bell, timeout: 1, else: [tally: {missed: time}]}
  ringer: {start: 3, steps: [signal: {event: bell, value: 7}]}
---
# The two sides of a rendezvous swap values and handles.
# expect: hosted.mean = 2
# expect: visited.mean = 1
# expect: left.mean = 7
# expect: lonely.mean = 8
rendezvous: [gate]
processes:
  a:
    start: 0
    locals: {got: 0, guest: 0}
    steps:
      - host: {rendezvous: gate, value: 1, into: got, partner: guest}
      - tally: {hosted: got}
      - wait: {instance: guest}
      - tally: {left: time}
      - {host: gate, timeout: 1, else: [tally: {lonely: time}]}
  b:
    start: 3
    locals: {got: 0}
    steps: [visit: {rendezvous: gate, value: 2, into: got}, tally: {visited: got}, wait: 4]
---
# A handler sees the cause and what was left, and can change that. One with no handler waits on.
# expect: left.mean = 6
# expect: done.min = 10
# expect: done.max = 17
processes:
  job:
    start: 0
    steps: [wait: 10, tally: {done: time}]
    on_interrupt: [tally: {left: remaining}, wait: 1, set: {remaining: remaining * cause}]
  deaf: {start: 0, steps: [wait: 10, tally: {done: time}]}
  boss: {start: 4, steps: [interrupt: {process: job, cause: 2}, interrupt: deaf]}
---
# A handle names one instance, and means nothing once that has ended.
# expect: done.count = 2
# expect: done.min = 10
# expect: done.max = 13
# expect: poked.count = 1
# expect: joined.mean = 13
processes:
  job: {steps: [wait: 10, tally: {done: time}], on_interrupt: [tally: {poked: 1}]}
  boss:
    start: 0
    locals: {a: 0, b: 0, c: 0}
    steps:
      - spawn: {process: job, into: a}
      - spawn: {process: job, into: b}
      - spawn: {process: job, into: c}
      - wait: 1
      - suspend: a
      - interrupt: {instance: b}
      - kill: c
      - wait: 3
      - resume: a
      - wait: {instance: a}
      - wait: {instance: c}
      - tally: {joined: time}
      - spawn: idler
      - wait: 1
      - interrupt: a
      - kill: b
  idler: {steps: [wait: 5], on_interrupt: [tally: {poked: 1}]}
---
# By name, every instance is meant; a wait is for the oldest.
# expect: woke.count = 3
# expect: woke.mean = 2
# expect: over.mean = 3
# expect: impatient.mean = 2.5
processes:
  sleeper: {start: 0, count: 3, steps: [suspend, tally: {woke: time}, wait: 1]}
  boss:
    start: 2
    steps:
      - resume: sleeper
      - wait: {process: sleeper, timeout: 0.5, else: [tally: {impatient: time}]}
      - wait: {process: sleeper}
      - tally: {over: time}
      - wait: 0
      - wait: {process: sleeper}
---
# A process can hand out its own handle, and a handler can end it.
# expect: desk.busy.mean = 0.3
duration: 10
resources: {desk: {capacity: 1}}
processes:
  worker:
    start: 0
    steps: [request: desk, spawn: {process: alarm, with: {whom: self}}, wait: 100]
    on_interrupt: [exit]
  alarm: {locals: {whom: 0}, steps: [wait: 3, interrupt: whom]}
---
# A process of higher priority runs first at a tie, spawned or not.
# expect: x.final = 1
variables: {x: 0}
processes:
  low: {start: 0, steps: [spawn: high, wait: 1, set: {x: 1}]}
  high: {priority: 1, steps: [wait: 1, set: {x: 2}]}
---
# Interrupted work holds its locals for the handler, and `until` then reads what the handler set.
# expect: seen.mean = 2 +- 1e-9
# expect: done.mean = 7 +- 1e-7
# expect: met.mean = 9
duration: 20
variables: {level: 5}
processes:
  job:
    start: 0
    locals: {x: 0, need: 6}
    steps:
      - work: {rates: {x: 1}, until: x >= 5}
      - tally: {done: time}
      - set: {need: 6}
      - until: level >= need
      - tally: {met: time}
    on_interrupt:
      - if: time < 5
        then: [tally: {seen: x}, set: {x: x - 1}]
      - set: {need: 5}
      - wait: 1
  boss: {start: [2, 8], steps: [interrupt: job]}
---
# A stock serves as many buyers as it has items, in the order in which they came. The rest keep their deadlines.
# expect: sold.count = 3
# expect: sold.max = 2
# expect: stock.min = 0
# expect: gave_up.count = 2
# expect: gave_up.min = 13
# expect: gave_up.max = 14
variables: {stock: 0}
processes:
  buyer:
    start: [0, 1, 2, 3, 4]
    locals: {came: time}
    steps:
      - until: {condition: stock >= 1, timeout: 10, else: [tally: {gave_up: time}, exit]}
      - set: {stock: stock - 1}
      - tally: {sold: came}
  supplier: {start: [5, 6, 7], steps: [set: {stock: stock + 1}]}
---
# One that comes straight back for more waits behind the other.
# expect: sold.count = 4
# expect: sold.mean = 0.5
variables: {stock: 0}
processes:
  buyer: {start: [0, 1], locals: {came: time}, steps: [loop: [until: stock >= 1, set: {stock: 0}, tally: {sold: came}]]}
  supplier: {start: [5, 6, 7, 8], steps: [set: {stock: 1}]}
---
# The same race for a continuous variable, a schedule and a resource.
# expect: drawn.count = 3
# expect: drawn.mean = 4 +- 1e-9
# expect: taken.count = 2
# expect: taken.mean = 3
# expect: load.min = 0
# expect: free.count = 3
# expect: free.mean = 3
# expect: r.queue.max = 0
duration: 12
continuous: {level: {initial: 0, rate: 1}}
operators: [{id: load, op: schedule, value: 0}]
resources: {r: {capacity: 1}}
processes:
  a: {start: 0, count: 3, steps: [until: level >= 2, set: {level: level - 2}, tally: {drawn: time}]}
  b: {start: 0, count: 3, steps: [until: load >= 1, set: {load: load - 1}, tally: {taken: time}]}
  c: {start: 2.5, steps: [set: {load: 2}]}
  d: {start: 0, count: 3, steps: [until: r.busy == 0, request: r, tally: {free: time + 1}, wait: 2]}
---
# A condition that has passed by the time of a resumption, or within one turn of another process, wakes nobody.
# expect: woke.count = 2
# expect: woke.min = 9
variables: {x: 0, y: 0}
processes:
  a: {start: 0, steps: [until: x > 0, tally: {woke: time}]}
  b: {start: 0, steps: [until: y > 0, tally: {woke: time}]}
  c:
    start: 1
    steps: [set: {x: 1, y: 1}, suspend: a, set: {y: 0}, wait: 1, set: {x: 0}, resume: a, wait: 7, set: {x: 1, y: 1}]
---
# An interrupt that comes once the condition holds takes effect at the next wait, or at once if it stops holding.
# expect: passed.mean = 1
# expect: passed.count = 1
# expect: handled.count = 2
# expect: handled.max = 1
variables: {stock: 0}
processes:
  a:
    start: 0
    count: 2
    steps: [until: stock > 0, set: {stock: 0}, tally: {passed: time}, wait: 5]
    on_interrupt: [tally: {handled: time}, wait: 2]
  b: {start: 1, steps: [set: {stock: 1}, interrupt: a]}
---
# A time that passes during a handler ends the wait after it. The handler may move one that has not.
# expect: late.mean = 12
# expect: moved.mean = 11
# expect: left.mean = 7
processes:
  a: {start: 0, steps: [wait: {till: 10}, tally: {late: time}], on_interrupt: [wait: 9]}
  b:
    start: 0
    steps: [wait: {till: 10}, tally: {moved: time}]
    on_interrupt: [tally: {left: remaining}, set: {remaining: remaining + 1}, wait: 2]
  c: {start: 3, steps: [interrupt: a, interrupt: b]}
---
# Every process reads what a schedule was last given, also by an index or through an equation, and waits by it.
# The plant and the rates get it on the next tick.
# expect: seen.mean = 26
# expect: near.mean = 9 +- 1e-9
# expect: low.mean = 4
# expect: undone.mean = 5.75
# expect: area.final = 30 +- 1e-9
duration: 12
init: none
operators: [{id: sp, op: schedule, value: 0}, {id: load, op: schedule, value: 0}]
environments:
  cell: {count: 2, dt: 3, operators: [{id: s, op: schedule, value: 1}]}
continuous: {x: {initial: 0, rate: 1}, area: {initial: 0, rate: load}}
equations: {twice: 2 * sp}
processes:
  a:
    start: 0.25
    locals: {i: 1}
    steps: [set: {sp: 9, "cell[i].s": 4}, wait: 2, set: {"cell[i].s": "2 * cell[i].s"}, spawn: b]
  b: {locals: {i: 1}, steps: [tally: {seen: "twice + cell[i].s"}]}
  c: {start: 0.25, steps: [until: x >= sp, tally: {near: time}]}
  d: {start: 0.5, steps: [set: {load: 10}, until: load < 5, tally: {low: time}]}
  e: {start: [3.5, 5.75], steps: [set: {load: 0}]}
  f: {start: 5.5, steps: [set: {load: 10}, until: load < 5, tally: {undone: time}]}
---
# Work ends at the setpoint that its process has just given, not at the one before.
# expect: done.mean = 8.25 +- 1e-9
duration: 12
operators: [{id: sp, op: schedule, value: 0}]
processes:
  p: {start: 0.25, locals: {x: 1}, steps: [set: {sp: 9}, work: {rates: {x: 1}, until: x >= sp}, tally: {done: time}]}
---
# A force is read back as a value is, and hides the value.
# expect: forced.mean = 3
# expect: freed.mean = 8
duration: 5
operators: [{id: sp, op: schedule, value: 0}]
processes:
  p: {start: 0.25, steps: [set: {sp.force: 3, sp: 8}, tally: {forced: sp}, wait: 2, set: {sp.force: nan}, tally: {freed: sp}]}
