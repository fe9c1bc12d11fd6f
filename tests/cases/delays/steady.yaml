# The loop is stable while its gain times the dead time is below pi / 2, and starts at rest.
# expect: x.min = 2 +- 1e-8
# expect: x.max = 2 +- 1e-8
duration: 10
continuous: {x: {guess: 1, rate: "1.56 * (2 - delay(x, 1))"}}
