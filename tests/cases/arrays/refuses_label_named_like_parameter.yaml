# refuse: comp.A
duration: 1
sets: {comp: [A, B]}
parameters: {A: 1, C0: {over: comp, value: {A: 5, B: 7}}}
equations: {x: "C0[A]"}
output: {signals: [x, "C0[A]"]}
results: {y: "C0[A]"}
