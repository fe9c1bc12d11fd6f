# The controller of corner_on_the_surface.yaml slides on v = 1.2, a surface of two variables. Each condition
# reads v as exactly on it, so it rises only when the slide ends.
# expect: late.count = 1
# expect: late.mean = 1.8617759198 +- 1e-6
# expect: clipped.count = 1
# expect: clipped.mean = 1.8617759198 +- 1e-6
# expect: signed.count = 1
# expect: signed.mean = 1.8617759198 +- 1e-6
# expect: chosen.count = 1
# expect: chosen.mean = 1.8617759198 +- 1e-6
# expect: held.count = 1
# expect: held.mean = 1.5 +- 1e-12
# expect: awaited.mean = 1.8617759198 +- 1e-6
duration: 10
continuous:
  y: {initial: 0, rate: (out - y) / 0.968}
  I: {initial: 0, rate: "if(v > 1.2, 0, if(v < 0, 0, 1.482 * (1.1 - y)))"}
equations:
  v: 0.701 * (1.1 - y) + I
  out: sign(v) * min(abs(v), 1.2)
  limited: if(v > 1.2, 1.2, v)
triggers:
  - {when: v < 1.2 and time > 1.5, do: [tally: {late: time}]}
  - {when: "clip(v, 0, 1.2) < 1.2 and time > 1.5", do: [tally: {clipped: time}]}
  - {when: abs(out) < 1.2, do: [tally: {signed: time}]}
  - {when: limited < 1.2, do: [tally: {chosen: time}]}
  - {when: v == 1.2 and time > 1.5, do: [tally: {held: time}]}
processes:
  waiter: {start: 1.5, steps: [until: v < 1.2, tally: {awaited: time}]}
