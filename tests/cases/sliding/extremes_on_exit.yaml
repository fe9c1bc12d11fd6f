# Both tanks overflow from time 2 to time 6, by 2 at most. One has a comparison that is not linear, and a level whose
# rounding is coarse. The block breaks loose at time 5. Conditions see each slide end.
# expect: spill.max = 2 +- 1e-8
# expect: deep_spill.max = 2 +- 1e-6
# expect: falls.count = 1
# expect: falls.mean = 6 +- 1e-6
# expect: moves.count = 1
# expect: moves.mean = 5 +- 1e-6
duration: 8
continuous:
  level: {initial: 0, rate: 3 - time / 2 - spill}
  deep: {initial: 9995, rate: 3 - time / 2 - deep_spill}
  speed: {initial: 1, rate: 0.2 * time - sign(speed)}
equations:
  spill: if(level >= 5, 100, 0)
  deep_spill: if(deep * deep >= 1e8, 3, 0)
triggers:
  - {when: level < 5 and time > 3, do: [tally: {falls: time}]}
  - {when: speed != 0 and time > 3, do: [tally: {moves: time}]}
