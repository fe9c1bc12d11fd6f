# A minus sign needs no spaces, and a name keeps its hyphens.
# expect: a.x.final = 3
# expect: b.x.final = -4
# expect: c.x.final = 3.5
# expect: d.x.final = 1
# expect: e.x.final = -1
duration: 1
templates: {t: {ports: {u: 0}, continuous: {x: {initial: 0, rate: u}}}}
variables: {p: 5, q: 2}
units:
  - {id: a, template: t, inputs: {u: p-q}}
  - {id: b, template: t, inputs: {u: 1-p}}
  - {id: c, template: t, inputs: {u: a.x-b.x}}
  - {id: d, template: t, inputs: {u: T-1.x}}
  - {id: e, template: t, inputs: {u: T-1.x-q}}
  - {id: T-1, template: t, u: 2}
