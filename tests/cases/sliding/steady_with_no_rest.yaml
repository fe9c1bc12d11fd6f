# What overflows piles up for ever.
# refuse: w changes 3 burn_in
duration: 10
continuous: {h: {guess: 0, rate: 3 - s}, w: {guess: 0, rate: s}}
equations: {s: "if(h >= 5, 100, 0)"}
