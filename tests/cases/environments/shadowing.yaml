# The nearest declaration wins, and a dotted name reaches down from any ancestor.
# expect: a.b.got.final = 2
# expect: a.b.other.final = 30
# expect: a.b.local.final = 7
# expect: c.got.final = 2
# expect: top.final = 6
# expect: x.final = 1
# expect: a.x.final = 5
# expect: y.final = 9
duration: 5
parameters: {k: 10}
variables: {x: 1, y: 0}
processes:
  p: {start: 3, steps: [tally: {top: x + a.x}]}
environments:
  a:
    variables: {x: 2}
    environments:
      b:
        processes:
          p: {start: 1, steps: [tally: {got: x, other: c.z}, wait: 1, set: {x: 5, y: 9}]}
          q: {start: 1, locals: {x: 7}, steps: [tally: {local: x}]}
  c:
    parameters: {k: 15}
    variables: {z: 2 * k}
    processes:
      p: {start: 0, steps: [tally: {got: a.x}]}
