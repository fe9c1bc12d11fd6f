# Items keep their time stamps, and blocked puts, time-outs and conditions go on.
# expect: shop.age.count = 3
# expect: shop.age.max = 11
# expect: shop.age.min = 9
# expect: shop.gave_up.final = 2
# expect: shop.full.final = 1
# expect: made.final = 3
duration: 5
init:
  coarse:
    until: 10
    model:
      variables: {made: 0}
      environments:
        shop:
          stores: &t {rack: {capacity: 2}, empty: {}}
          processes:
            maker: &m {start: 0, steps: [{repeat: 3, do: [put: {store: rack, value: time}, set: {made: made + 1}, wait: 1]}]}
            hopeful: &h {start: 0, steps: [get: {store: empty, timeout: 12, else: [tally: {gave_up: time}]}]}
            watcher: &w {start: 0, steps: [until: made >= 3, tally: {full: time}]}
variables: {made: 0}
environments:
  shop:
    stores: *t
    processes:
      maker: *m
      hopeful: *h
      watcher: *w
      taker: {start: 1, locals: {x: 0}, steps: [loop: [get: {store: rack, into: x}, tally: {age: time - x}]]}
