# Events end three slides at time 4: by a drain, by a flood, and by a push. No equation leaves the range of its two sides.
# expect: drained.min = 0 +- 0
# expect: drained.max = 1 +- 1e-9
# expect: flooded.max = 100 +- 0
# expect: friction.max = 1 +- 0
# expect: friction.mean = 0.725 +- 1e-9
duration: 8
runs: 9
variables: {low: 1, high: 1, push: 0.2}
continuous:
  a: {initial: 4, rate: low - drained}
  b: {initial: 4, rate: high - flooded}
  v: {initial: 1, rate: push - friction}
equations:
  drained: if(a >= 5, 100, 0)
  flooded: if(b >= 5, 100, 0)
  friction: sign(v)
processes: {upset: {start: 4, steps: [set: {low: -1, high: 200, push: 2}]}}
