# By time 1, x + y slides on 1.2, and z[1] on a moving limit. Each `if` and `while` reads them as exactly there.
# expect: on.final = 200
# expect: off.final = 0
# expect: indexed.final = 200
# expect: both.final = 200
duration: 4
variables: {on: 0, off: 0, indexed: 0, both: 0}
continuous:
  x: {initial: 0, rate: 0.3 * cos(time)}
  y: {initial: 1, rate: "if(v >= 1.2, -1, 1)"}
  z: {over: {k: 2}, initial: 0, rate: "if(z[k] + x >= sin(time) / 3, -2, 2 * k)"}
equations: {v: x + y}
processes:
  reader:
    start: 1
    locals: {limit: 1.2, j: 1}
    steps:
      - repeat: 200
        do:
          - wait: 0.013
          - {if: v >= limit and v == 1.2, then: [set: {on: on + 1}]}
          - {if: v < 1.2 or x > 1.2 - y, then: [set: {off: off + 1}]}
          - {while: v != 1.2, do: [set: {off: off + 1}, break]}
          - {if: "z[j] + x == sin(time) / 3", then: [set: {indexed: indexed + 1}]}
          - {if: "z[1] + x + v == 1.2 + sin(time) / 3", then: [set: {both: both + 1}]}
