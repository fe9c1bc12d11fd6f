# Failures, shifts, ranks, overtaking, pre-emption, interrupts, time-outs, passing and batches all at once. No job is
# lost, all units come back, and the shares stay within bounds.
# expect: live.final = 0
# expect: served.count >= 300
# expect: bumped.count >= 50
# expect: a.busy.final = 0
# expect: b.busy.final = 0
# expect: c.busy.final = 0
# expect: a.off_share.min >= 0
# expect: b.off_share.min >= 0
# expect: a.down_share.max <= 1
# expect: b.idle_share.max <= 1
duration: 3000
runs: 6
variables: {live: 0, last: 0}
stores: {bin: {order: priority, capacity: 9}}
resources:
  a:
    schedule: [[0, 4], [30, 2], [45, 0], [50, 3]]
    repeat: 70
    overtake: true
    failures: {up: exponential(15), down: exponential(2)}
  b: {capacity: 3, overtake: true, failures: {up: exponential(6), down: exponential(1), clock: busy}}
  c: {capacity: 2}
processes:
  door:
    start: 0
    steps:
      - while: time < 2000
        do:
          - wait: exponential(1.2)
          - if: uniform(0, 1) < 0.3
            then: [interrupt: {instance: last}]
          - spawn: {process: job, into: last}
  job:
    locals: {n: "floor(uniform(1, 3))", level: "floor(uniform(0, 3))", way: "uniform(0, 1)", h: 0}
    steps:
      - set: {live: live + 1}
      - repeat: 1
        do:
          - if: way < 0.5
            then:
              - request: {all: {a: n, b: 1, c: 1}, priority: level, preempt: level > 1, rank: "uniform(0, 1)"}
                timeout: 20
                else: [break]
            else:
              - request: {any: [b, a], units: n, priority: level, preempt: level > 0, rank: time * way}
          - call: {process: toil, with: {span: exponential(1)}}
          - if: way < 0.25
            then: [spawn: {process: toil, into: h}, release: {resource: a, units: 1, to: h}]
          - release: [a, b, c]
          - put: {store: bin, value: way}
          - tally: {served: 1}
      - set: {live: live - 1}
    on_interrupt: [wait: 0.3]
    on_preempt:
      - tally: {bumped: 1}
      - if: level == 0
        then: [set: {live: live - 1}, exit]
  toil: {locals: {span: 0.5}, steps: [wait: span], on_interrupt: [set: {remaining: remaining / 2}]}
  oven: {start: 0, steps: [loop: [get: {store: bin, count: 4, rank: "uniform(0, 1)", timeout: 5}, wait: 1]]}
  picker: {start: 0, steps: [loop: [get: {store: bin, where: item > 0.8}, wait: 3]]}
