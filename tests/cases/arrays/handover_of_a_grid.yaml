# A whole array is mapped by its indices, and another is dropped by its name.
# expect: T[1]@0 = 1
# expect: T[2]@0 = 11
duration: 1
continuous: {T: {over: {i: 4}, guess: 0, rate: 0}}
init:
  coarse:
    until: 1
    settle: false
    map: {T: "U[floor(i / 2)]"}
    drop: [spare]
    model:
      continuous:
        U: {over: {i: 2}, initial: 10 * i, rate: 1}
        spare: {over: {i: 2, j: 2}, initial: 0, rate: 1}
