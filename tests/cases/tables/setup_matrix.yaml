# Keys take their labels from the only set that has them all, and each copy of a template has its own table.
# expect: quick.both.final = 12
# expect: slow.both.final = 27
# expect: outside.final = 20
# expect: mtbf.final = 3600
duration: 1
sets: {family: [a, b], other: [b, c]}
tables: {plant: {key: family, columns: [family, mtbf], rows: [[a, 4h], [b, 1h]]}}
parameters: {life: {over: family, value: plant.mtbf(family)}}
templates:
  cell:
    parameters: {k: 5}
    tables: {setup: {key: [from, to], y: m, columns: [from, to, m], rows: [[a, b, k], [b, a, 7]]}}
    variables: {both: "setup(a, b) + setup(b, a)"}
units: [{id: quick, template: cell}, {id: slow, template: cell, k: 20}]
variables: {outside: "slow.setup.m(a, b)", mtbf: "life[b]"}
