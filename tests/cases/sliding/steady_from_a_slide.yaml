# A guess that lies on a slide is refused for that, and not for the solver's swings about it.
# refuse: comparison initial burn_in
duration: 10
continuous: {h: {guess: 5, rate: 3-s}, w: {initial: 0, rate: s}}
equations: {s: "if(h>=5,100,0)"}
