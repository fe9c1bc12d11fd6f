# A ramp is sampled on the ticks of the tree, as it would in the flat model.
# expect: c.x@3 = 3
# expect: seen@3 = 3
duration: 12
init: none
operators: [{id: seen, op: expression, value: c.x}]
environments:
  c:
    dt: 5
    variables: {x: 0}
    interventions: [{at: 0, target: x, value: 10, profile: ramp, over: 10}]
