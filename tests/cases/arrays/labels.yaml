# Labels are positions. A subset finds its labels by name, and a declared name hides a label or a function.
# expect: plain.final = 2
# expect: hidden.final = 7
# expect: qualified.final = 1
# expect: subset[salt].final = 10
# expect: subset[acid].final = 30
# expect: marked[acid].final = 1
# expect: marked[salt].final = 0
# expect: water.final = 40
# expect: twice.final = 80
# expect: unit.chosen.final = 1
# expect: own.final = 5
# expect: mode.final = 0
duration: 1
sets: {comp: [salt, sugar, acid, water], ion: [acid, salt], control: [auto, man, off]}
parameters: {sugar: 7, w: {over: comp, value: {salt: 10, acid: 30, else: 40}}}
functions: {"mean(a, b)": a + b}
variables: {mode: auto}
equations:
  plain: off
  hidden: sugar
  qualified: comp.sugar
  subset: {over: ion, value: "w[ion]"}
  marked: {over: ion, value: ion == acid}
  water: w[water]
  twice: 2 * w[water]
  own: mean(2, 3)
templates:
  valve: {sets: {kind: [gate, ball]}, parameters: {type: gate}, equations: {chosen: type}}
units: [{id: unit, template: valve, type: ball}]
