# The first hours of a furnace that has been running for long. A cheap model, in which heating is just a
# random time, warms it up. For a cold start, whose pits begin empty: --set init=steady
duration: 6h
runs: 1000
init:
  coarse:
    model:
      resources:
        pits: {capacity: 7}
      processes:
        caster:
          start: 0
          steps:
            - loop: [spawn: ingot, wait: exponential(1.5h)]
        ingot:
          locals: {arrived: time}
          steps:
            - request: pits
            - wait: uniform(4.843h, 8.843h)  # with the mean of the fine model
    processes:
      # An ingot in a pit gets the temperature from which it needs the time that it had left.
      ingot:
        locals: {T: "if(remaining < inf, 1500 - (1500 - target) * exp(k * remaining), T)"}
resources:
  pits: {capacity: 7}
processes:
  caster:
    start: 0
    steps:
      - loop: [spawn: ingot, wait: exponential(1.5h)]
  ingot:
    locals:
      arrived: time
      T: uniform(100, 200)
      target: uniform(800, 1000)
      k: normal(0.12, 0.01) / 1h
    steps:
      - request: pits
      - tally: {waited: (time - arrived) / 1h}
      - work: {rates: {T: k * (1500 - T)}, until: T >= target}
      - tally: {in_plant: (time - arrived) / 1h}
