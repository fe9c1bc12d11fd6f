# A ball keeps 80 % of its speed at each impact. The impacts would pile up at 4.064 s, which is an error, so a
# slow ball is put to rest.
duration: 5s
variables:
  gravity: 9.81
continuous:
  height: {initial: 1, rate: speed}
  speed: {initial: 0, rate: -gravity}
equations:
  energy: 9.81 * height + speed^2 / 2
triggers:
  - when: height <= 0
    do:
      - tally: {impact: time}
      - if: speed < -0.01
        then: [set: {speed: -0.8 * speed}]
        else: [set: {speed: 0, height: 0, gravity: 0}]
