# refuse: unstable
duration: 10
continuous: {x: {guess: 1, rate: "1.58 * (2 - delay(x, 1))"}}
