# The dead time is far shorter than the steps that the solution would allow.
# expect: x.final = 0.049488445865 +- 1e-9
duration: 3
continuous: {x: {initial: 1, rate: "-delay(x, 0.002)"}}
