# Every way of giving an array to a unit. Each tank integrates k * inlet for one second.
# expect: plain.C[b].final = 2
# expect: listed.C[b].final = 24
# expect: named.C[a].final = 100
# expect: named.C[b].final = 400
# expect: mixed.C[a].final = 16
# expect: single.C[a].final = 7
# expect: single.C[b].final = 15
# expect: driven.C[a].final = 9
# expect: driven.C[b].final = 2
# expect: whole.C[b].final = 20
# expect: changed.C[a].final = 2
# expect: changed.C[b].final = 8
# expect: chain[1].C[b].final = 1
# expect: out[b].final = 2
duration: 1
sets: {comp: [a, b]}
parameters: {big: {over: comp, value: [10, 20]}, three: 3}
templates:
  tank:
    sets: {own: [a, b]}
    parameters: {k: {over: own, value: 1}}
    ports: {inlet: {over: own, value: [1, 2]}}
    continuous: {C: {over: own, initial: 0, rate: k * inlet}}
units:
  - {id: plain, template: tank}
  - {id: listed, template: tank, k: [3, 4], inlet: {a: 5, b: 6}}
  - {id: named, template: tank, k: big, inlet: big}
  - {id: mixed, template: tank, inputs: {inlet: big + 2 * three}}
  - {id: single, template: tank, "k[b]": three, "inlet[b]": 5, inputs: {"inlet[a]": 7}}
  - {id: driven, template: tank}
  - {id: whole, template: tank}
  - {id: changed, template: tank}
  - {id: chain, template: tank, count: 2, inputs: {inlet: "chain[index - 1].C"}}
aliases: {out: plain.C}
exogenous:
  - {target: "driven.inlet[a]", source: {kind: constant, value: 9}}
  - {target: whole.inlet, from: big}
regimes: {rich: {"changed.inlet[b]": 2 * 4 + 0 * three}}
plan: {start: rich}
interventions:
  - {at: 0.5, target: "changed.inlet[a]", value: 3}
