# Reductions run over children and over the arrays in them, and output.signals takes the same patterns.
# expect: heat.final = 140
# expect: all.final = 42
# expect: coldest.final = 0
# expect: over.final = 10
# expect: cell[2].x[b]@0 = 21
# expect: cell[1].T@0 = 20
# expect: next[0].u.final = 20
duration: 1
sets: {kind: [a, b], place: [left, middle, right]}
templates:
  reader: {ports: {u: 0}, equations: {seen: u}}
environments:
  cell:
    count: place
    parameters: {m: 1 + index}
    variables:
      T: 10 * m
      x: {over: kind, value: "if(index == right, 20 + kind, if(index == 1, kind, 0))"}
units:
  - {id: next, template: reader, count: 1, inputs: {u: "cell[middle].T"}}
equations:
  heat: sum(cell[*].m * cell[*].T)
  all: sum(cell[*].x[*])
  coldest: argmin(cell[*].T)
  over: sum(max(0, cell[*].T - 20))
output: {every: 1, signals: [heat, all, coldest, over, "cell[*].T", "cell[*].x[*]", "next[*].u"]}
