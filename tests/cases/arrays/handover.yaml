# Elements pass from a coarse model to a fine one by their labels, whatever their order.
# expect: C[a]@0 = 10
# expect: C[b]@0 = 20
# expect: C[c]@0 = 1
duration: 1
sets: {comp: [c, b, a]}
continuous: {C: {over: comp, guess: 1, rate: 0}}
init:
  coarse:
    until: 10
    settle: false
    drop: ["C[c]"]
    model:
      sets: {comp: [a, b]}
      continuous: {C: {over: comp, initial: 0, rate: 1 + comp}}
