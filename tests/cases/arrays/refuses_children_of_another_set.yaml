# refuse: earlier
duration: 1
sets: {a: [x,y], b: [y,x]}
parameters: {f: {over: b, value: {x: 1, y: 100}}}
environments: {c: {count: a, variables: {v: index+1}}}
equations: {e: {over: b, value: "c[b].v"}, s: "sum(c[*].v*f[*])"}
