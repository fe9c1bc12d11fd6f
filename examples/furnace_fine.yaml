# Ingots wait for one of seven pits, and heat until each reaches its own target temperature.
# `error` is how far each heating time is from the closed form, in hours.
duration: 720h
parameters:
  furnace: 1500
resources:
  pits: {capacity: 7}
processes:
  caster:
    start: 0
    steps:
      - loop: [spawn: ingot, wait: exponential(1.5h)]
  ingot:
    locals:
      since: time
      temp: uniform(100, 200)
      k: normal(0.12, 0.01) / 1h
      target: uniform(800, 1000)
      expected: 0
    steps:
      - request: pits
      - tally: {waited: (time - since) / 1h}
      - set: {since: time, expected: log((furnace - temp) / (furnace - target)) / k}
      - work:
          rates: {temp: k * (furnace - temp)}
          until: temp >= target
      - release: pits
      - tally: {heated: (time - since) / 1h, error: abs(time - since - expected) / 1h}
