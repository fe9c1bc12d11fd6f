# Ingots wait for one of seven pits, and heat for a random time. furnace_fine.yaml models the heating.
duration: 720h
resources:
  pits: {capacity: 7}
processes:
  caster:
    start: 0
    steps:
      - loop: [spawn: ingot, wait: exponential(1.5h)]
  ingot:
    locals: {since: time}
    steps:
      - request: pits
      - tally: {waited: (time - since) / 1h}
      - set: {since: time}
      - wait: uniform(4h, 8h)
      - release: pits
      - tally: {heated: (time - since) / 1h}
