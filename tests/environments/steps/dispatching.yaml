# Priority comes before rank, a request with no rank has 0, and arrival breaks ties.
# expect: order.final = 54321
resources: {press: {}}
variables: {order: 0}
processes:
  first: {start: 0, steps: [request: press, wait: 5]}
  a: {start: 1, steps: [request: {resource: press, rank: -1}, set: {order: 10 * order + 1}, wait: 1]}
  b: {start: 2, steps: [request: press, set: {order: 10 * order + 2}, wait: 1]}
  d: {start: 3, steps: [request: {resource: press, rank: 4}, set: {order: 10 * order + 4}, wait: 1]}
  c: {start: 4, steps: [request: {resource: press, rank: 4}, set: {order: 10 * order + 3}, wait: 1]}
  e: {start: 4.5, steps: [request: {resource: press, priority: 1, rank: -9}, set: {order: 10 * order + 5}, wait: 1]}
---
# Ranks hold for any-of and all-of requests, and read what has changed since they joined.
# expect: either.mean = 6
# expect: which.mean = 1
# expect: both.mean = 8
resources: {a: {}, b: {}}
variables: {favour: 1}
processes:
  hold: {start: 0, steps: [request: {all: [a, b]}, wait: 5, set: {favour: -1}, wait: 1, release: b, wait: 2]}
  all: {start: 1, steps: [request: {all: [a, b], rank: favour}, tally: {both: time}]}
  any:
    start: 2
    locals: {i: 0}
    steps: [request: {any: [a, b], rank: -favour, into: i}, tally: {either: time, which: i}, wait: 1]
---
# The best rank is not passed when it is too large, unless the resource lets others overtake.
# expect: strict_small.mean = 7
# expect: loose_small.mean = 3
# expect: loose_tiny.mean = 4
# expect: loose_large.mean = 6
resources: {strict: {capacity: 2}, loose: {capacity: 2, overtake: true}}
processes:
  hold:
    start: 0
    steps:
      - request: {all: [strict, loose], units: 2}
      - wait: 3
      - release: {resource: strict, units: 1}
      - release: {resource: loose, units: 1}
      - wait: 3
  a: {start: 1, steps: [request: {resource: strict, rank: 1}, tally: {strict_small: time}, wait: 1]}
  b: {start: 2, steps: [request: {resource: strict, rank: 2, units: 2}, wait: 1]}
  c: {start: 1, steps: [request: {resource: loose, rank: 3, units: 2}, tally: {loose_large: time}, wait: 1]}
  d: {start: 1.5, steps: [request: {resource: loose, rank: 1}, tally: {loose_tiny: time}, wait: 1]}
  e: {start: 2, steps: [request: {resource: loose, rank: 2}, tally: {loose_small: time}, wait: 1]}
---
# With overtaking, an all-of request holds up nobody, and takes no unit from one that is ahead of it.
# expect: only_b.mean = 4
# expect: only_a.mean = 4
# expect: both.mean = 6
resources: {a: {overtake: true}, b: {overtake: true}}
processes:
  hold: {start: 0, steps: [request: {all: [a, b]}, wait: 4, release: [a, b]]}
  x: {start: 1, steps: [request: b, tally: {only_b: time}, wait: 2]}
  y: {start: 2, steps: [request: {all: [a, b]}, tally: {both: time}]}
  z: {start: 3, steps: [request: a, tally: {only_a: time}, wait: 1]}
---
# A holding is passed whole or in part, grants the receiver's request, and is released if the receiver has ended.
# expect: chosen_at.mean = 3
# expect: other_at.mean = 5
# expect: cart.busy.mean = 1.75
duration: 8
resources: {crane: {}, cart: {capacity: 3}}
variables: {heir: 0}
processes:
  owner:
    start: 0
    locals: {child: 0}
    steps:
      - request: crane
      - request: {resource: cart, units: 3}
      - spawn: {process: carrier, into: child}
      - release: {resource: cart, units: 2, to: child}
      - wait: 3
      - release: {resource: crane, to: heir}
      - wait: 3
      - release: {resource: cart, to: child}
      - wait: 9
  carrier: {steps: [wait: 4, release: cart]}
  other: {start: 1, steps: [request: crane, tally: {other_at: time}]}
  chosen: {start: 2, steps: [set: {heir: self}, request: crane, tally: {chosen_at: time}, wait: 2]}
---
# on_preempt may start the work again, or leave. It is no interrupt, and an interrupt is no pre-emption.
# expect: again.mean = 9
# expect: left.mean = 3
# expect: bumped.count = 1
# expect: poked.count = 1
# expect: finished.count = 0
resources: {a: {}, b: {}}
processes:
  restarts:
    start: 0
    steps: [request: a, wait: 5, tally: {again: time}]
    on_preempt: [tally: {bumped: 1}, set: {remaining: 5}]
    on_interrupt: [tally: {poked: 1}]
  leaves: {start: 0, steps: [request: b, call: job, tally: {finished: 1}]}
  job: {steps: [wait: 5], on_preempt: [tally: {left: remaining}, exit]}
  boss: {start: 2, steps: [request: {all: [a, b], priority: 1, preempt: true}, wait: 2]}
  bell: {start: 6, steps: [interrupt: restarts]}
---
# A get takes the item that ranks highest among those that it wants.
# expect: order.final = 3412
stores: {rack: {fields: [id, due]}}
variables: {order: 0}
processes:
  fill:
    start: 0
    steps:
      - put: {store: rack, value: {id: 1, due: 5}}
      - put: {store: rack, value: {id: 2, due: 5}}
      - put: {store: rack, value: {id: 3, due: 2}}
      - put: {store: rack, value: {id: 9, due: 1}}
      - wait: 1.5
      - put: {store: rack, value: {id: 4, due: 4}}
  take:
    start: 1
    locals: {id: 0}
    steps:
      - loop:
          - get: {store: rack, rank: -item.due, where: item.id < 9, into: {id: id}}
          - set: {order: 10 * order + id}
          - wait: 1
---
# A batch takes nothing until it can have all, and holds up later gets until it leaves.
# expect: batch_at.mean = 3
# expect: first.mean = 1
# expect: single_at.mean = 4
# expect: gave_up.mean = 6.5
# expect: last_at.mean = 6.5
# expect: bin.size.final = 1
stores: {bin: {}}
processes:
  source: {start: [1, 2, 3, 4, 5, 6], steps: [put: {store: bin, value: time}]}
  oven: {start: 0, locals: {x: 0}, steps: [get: {store: bin, count: 3, into: x}, tally: {batch_at: time, first: x}]}
  single: {start: 1.5, steps: [get: bin, tally: {single_at: time}]}
  greedy: {start: 4.5, steps: [get: {store: bin, count: 9, timeout: 2, else: [tally: {gave_up: time}]}]}
  last: {start: 5.5, steps: [get: bin, tally: {last_at: time}]}
---
# A batch with a filter that reads the time, and a rank, in a priority store. The rest keep their order.
# expect: at.mean = 4
# expect: best.mean = 2
# expect: rest.final = 865
stores: {bin: {order: priority}}
variables: {rest: 0}
processes:
  p:
    start: 0
    locals: {x: 0}
    steps:
      - put: {store: bin, value: 5}
      - put: {store: bin, value: 3}
      - put: {store: bin, value: 8}
      - put: {store: bin, value: 2}
      - put: {store: bin, value: 6}
      - put: {store: bin, value: 4}
      - get: {store: bin, count: 3, where: time >= item, rank: -item, into: x}
      - tally: {at: time, best: x}
      - repeat: bin.size
        do: [get: {store: bin, into: x}, set: {rest: 10 * rest + x}]
---
# With no room in the store, a rank chooses among the puts that wait.
# expect: got.mean = 2
stores: {hatch: {capacity: 0}}
processes:
  source: {start: [1, 2, 3], steps: [put: {store: hatch, value: time}]}
  taker: {start: 4, locals: {x: 0}, steps: [get: {store: hatch, rank: -abs(item - 2), into: x}, tally: {got: x}]}
---
# A rank of locals alone is worked out again after a handler, and for the next request.
# expect: order.final = 12312
resources: {press: {}}
variables: {order: 0}
processes:
  first: {start: 0, steps: [request: press, wait: 5]}
  p:
    start: 1
    locals: {keen: 9}
    steps:
      - repeat: 2
        do: [request: {resource: press, rank: keen}, set: {order: 10 * order + 1, keen: 3}, wait: 1, release: press]
  q: {start: 2, locals: {keen: 1}, steps: [request: {resource: press, rank: keen}, call: serve], on_interrupt: [set: {keen: 8}]}
  r: {start: 3, steps: [request: {resource: press, rank: 5}, set: {order: 10 * order + 3}, wait: 1]}
  s: {start: 4, steps: [request: {resource: press, rank: 2}, call: serve]}
  serve: {steps: [set: {order: 10 * order + 2}, wait: 1]}
  bell: {start: 5.5, steps: [interrupt: q]}
