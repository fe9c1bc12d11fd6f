# The way to a steady start leads along a slide.
# expect: y@0 = 0.9
# expect: I@0 = 0.9
duration: 30
continuous: {y: {guess: 0, rate: (u-y)/5}, I: {guess: 0, rate: "if(v>1 and e>0 or v<0 and e<0,0,e)"}}
equations: {e: 0.9-y, v: e+I, u: "min(1,max(0,v))"}
output: {every: 10}
