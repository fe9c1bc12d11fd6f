# Calendar failures come whether it is used or not, and a run with no duration still runs dry.
# expect: began.mean = 5
# expect: done.mean = 12
# expect: time = 12
# expect: mill.busy_share.mean = 0.5
resources: {mill: {failures: {up: 4, down: 1}}}
processes:
  job: {start: 4, steps: [request: mill, tally: {began: time}, wait: 6, tally: {done: time}]}
---
# Wear is kept from job to job. A job that ends as the unit fails is done, and the next waits for the repair.
# expect: done.mean = 1 +- 1e-9
# expect: done.max = 2.4 +- 1e-9
resources: {mill: {failures: {up: 0.3, down: 1, clock: busy}}}
processes:
  job: {start: [0, 0.1, 1.2, 1.25], steps: [request: mill, wait: 0.1, tally: {done: time}]}
---
# Each unit fails by itself, and a holder of several pauses while any is down.
# expect: got.mean = 1
# expect: done.mean = 13
# expect: pool.down.max = 2
resources: {pool: {capacity: 2, failures: {up: 3, down: 2, clock: busy}}}
processes:
  p:
    start: 0
    steps: [request: pool, wait: 3, release: pool, request: {resource: pool, units: 2}, wait: 6, tally: {done: time}]
  q: {start: 3.5, locals: {u: 9}, steps: [request: {resource: pool, priority: 1, unit: u}, tally: {got: u}]}
---
# The shares of a resource with shifts and failures.
# expect: crew.busy_share.mean = 0.15
# expect: crew.down_share.mean = 0.2
# expect: crew.off_share.mean = 0.15
# expect: crew.idle_share.mean = 0.5
# expect: crew.utilization.mean = 0.2
# expect: desk.off_share.mean = 0.4
# expect: desk.down.max = 0
duration: 10
resources:
  crew: {schedule: [[0, 2], [5, 1]], failures: {up: 8, down: 9}}
  desk: {schedule: [[0, 0], [4, 3]], shares: true}
processes:
  job: {start: 1, steps: [request: crew, wait: 3]}
---
# A holding that is down is pre-empted only after the repair, and a failure does not run on_preempt.
# expect: boss_at.mean = 5
# expect: bumped.mean = 5
# expect: done.mean = 7.5
resources: {mill: {failures: {up: 3, down: 2}}}
processes:
  job: {start: 0, steps: [request: mill, wait: 4.5, tally: {done: time}], on_preempt: [tally: {bumped: time}]}
  boss: {start: 4, steps: [request: {resource: mill, priority: 1, preempt: true}, tally: {boss_at: time}, wait: 1]}
---
# A handler runs while the unit is down, and the wait goes on after the repair. One that releases goes on at once.
# expect: handled.mean = 4
# expect: stayed.mean = 8
# expect: left.mean = 4.5
# expect: next_at.mean = 7
resources: {a: {failures: {up: 3, down: 4}}, b: {failures: {up: 3, down: 4}}}
processes:
  stays: {start: 0, steps: [request: a, wait: 4, tally: {stayed: time}], on_interrupt: [wait: 0.5, tally: {handled: time}]}
  leaves: {start: 0, steps: [request: b, wait: 4, tally: {left: time}], on_interrupt: [release: b]}
  next: {start: 1, steps: [request: b, tally: {next_at: time}]}
  bell: {start: 3.5, steps: [interrupt: stays, interrupt: leaves]}
---
# Work pauses, and a time-out that passes during the repair ends after it.
# expect: worked.mean = 7 +- 1e-6
# expect: gave_up.mean = 5
events: never
resources: {pit: {capacity: 2, failures: {up: 3, down: 2}}}
processes:
  heat: {start: 0, locals: {x: 0}, steps: [request: pit, work: {rates: {x: 1}, until: x >= 5}, tally: {worked: time}]}
  watch: {start: 0, steps: [request: pit, wait: {event: never, timeout: 4}, tally: {gave_up: time}]}
---
# A unit that is passed on goes on wearing, and pauses its new holder alone.
# expect: giver_done.mean = 5
# expect: heir_done.mean = 7
resources: {van: {capacity: 2, failures: {up: 3, down: 2, clock: busy}}}
processes:
  giver:
    start: 0
    locals: {h: 0}
    steps:
      - request: {resource: van, units: 2}
      - wait: 1
      - spawn: {process: heir, into: h}
      - release: {resource: van, units: 1, to: h}
      - release: van
      - wait: 4
      - tally: {giver_done: time}
  heir: {steps: [wait: 4, tally: {heir_done: time}]}
