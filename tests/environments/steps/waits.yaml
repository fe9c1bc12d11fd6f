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
