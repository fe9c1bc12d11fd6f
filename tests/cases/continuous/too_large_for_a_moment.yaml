# A system that its method cannot take is refused, even if the run would end within the first step.
# refuse: dense matrices
duration: 0.01
solver: {method: msbdf}
environments:
  ring:
    count: 2001
    continuous: {x: {initial: 0.5, rate: "4 + (ring[if(index > 0, index - 1, 2000)].x - x) / 10 - x"}}
