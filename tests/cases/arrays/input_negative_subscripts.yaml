# Only a lone name before the first member leaves its port unwired.
# expect: a.x.final = 5
# expect: b[0].x.final = 7
# expect: b[1].x.final = 3.5
# expect: c[0].x.final = 0
# expect: T-1[0].x.final = 0
duration: 1
templates: {t: {ports: {u: 0}, continuous: {x: {initial: 0, rate: u}}}}
parameters: {k: 1, M: {over: {i: 3}, value: [3, 5, 7]}}
units:
  - {id: a, template: t, inputs: {u: "M[-k + 2]"}}
  - {id: b, template: t, count: 2, inputs: {u: "if(index == 0, 7, b[index - 1].x)"}}
  - {id: c, template: t, count: 2, inputs: {u: "c[index - 1].x"}}
  - {id: T-1, template: t, count: 2, inputs: {u: "T-1[index - 1].x"}}
