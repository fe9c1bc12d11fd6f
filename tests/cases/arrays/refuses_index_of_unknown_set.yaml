# refuse: cmop
duration: 1
sets: {comp: [x,y]}
parameters: {a: {over: cmop, value: 1}}
variables: {k: 0}
equations: {s: "a[k]"}
