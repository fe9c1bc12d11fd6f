# In a member's inputs, `index` is its own, unless it is part of another name.
# expect: a[0].x.final = 1
# expect: a[1].x.final = 2
# expect: b[1].x.final = 1
# expect: c[0].x.final = -1
# expect: d[1].x.final = 9
# expect: e[1].x.final = 10
# expect: s[1].C[salt].final = 1
# expect: s[1].C[acid].final = 4
duration: 1
sets: {comp: [salt, acid]}
templates:
  t: {ports: {u: 0}, continuous: {x: {initial: 0, rate: u}}}
  tank: {ports: {inlet: {over: comp, value: 0}}, continuous: {C: {over: comp, initial: 0, rate: inlet}}}
parameters: {index: 100}
variables: {price-index: 9}
units:
  - {id: a, template: t, count: 2, inputs: {u: index + 1}}
  - {id: b, template: t, count: 2, inputs: {u: index}}
  - {id: c, template: t, count: 2, inputs: {u: index-1}}
  - {id: d, template: t, count: 2, inputs: {u: price-index}}
  - {id: e, template: t, count: 2, inputs: {u: price-index + index}}
  - {id: s, template: tank, count: 2, inputs: {inlet: {salt: index, acid: 4 * index}}}
