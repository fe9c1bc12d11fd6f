# Children that a set counts are found by label, though another set has those labels in another order.
# expect: e[x].final = 1
# expect: e[y].final = 2
# expect: bare.final = 2
# expect: first.final = 0
# expect: dot.final = 201
duration: 1
sets: {a: [x, y], b: [y, x]}
parameters: {f: {over: a, value: {x: 1, y: 100}}}
environments:
  c: {count: a, variables: {v: index + 1}}
  a: {parameters: {x: 7}}
equations:
  e: {over: b, value: "c[b].v"}
  bare: c[y].v
  first: c[0].index
  dot: sum(c[*].v * f[*])
