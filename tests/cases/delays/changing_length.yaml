# refuse: dead time fixed
duration: 1
continuous: {x: {initial: 1, rate: "-delay(x, x)"}}
