# A member's `index` is its own in every form of argument.
# expect: t[0].y.final = 10
# expect: t[1].y.final = 21
# expect: t[1].drawn.final = 1 +- 0.01
duration: 1
sets: {comp: [salt, sugar]}
templates:
  tank:
    parameters: {k: {over: comp, value: 0}, size: 0}
    equations: {y: "k[salt] + 10 * k[sugar]", drawn: size}
units:
  - {id: t, template: tank, count: 2, k: {salt: index, else: index + 1}, size: {normal: {mean: index, sd: 1e-3}}}
