# Dry friction holds a block that is pushed too gently, and the damper before it takes the whole push.
# expect: v.max = 0 +- 0
# expect: v.min = 0 +- 0
# expect: force@0 = 0.4 +- 1e-9
# expect: friction@0 = 0.4 +- 1e-9
duration: 10
continuous:
  v: {guess: 2, rate: force - friction - 0.1 * v}
  force: {guess: 0, rate: 0.4 - force}
equations: {friction: sign(v)}
output: {every: 5}
