# refuse: cmop
duration: 1
sets: {comp: [x,y]}
parameters: {a: {over: cmop, value: 1}}
equations: {s: "sum(a[*])"}
