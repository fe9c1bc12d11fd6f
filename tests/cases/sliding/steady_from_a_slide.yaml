# A guess may lie on a slide.
# expect: h@0 = 5 +- 1e-12
# expect: w.final = 30
duration: 10
continuous: {h: {guess: 5, rate: 3-s}, w: {initial: 0, rate: s}}
equations: {s: "if(h>=5,100,0)"}
output: {every: 5}
