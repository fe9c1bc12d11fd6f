# A steady start cannot rest on a slide.
# refuse: comparison initial burn_in
duration: 10
continuous: {h: {guess: 0, rate: "3-0.2*h-if(h>=5,100,0)"}}
