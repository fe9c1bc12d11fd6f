# Batches that grow by Monod's law in four vats, and are then pumped from a well into a store. There is no plant.
duration: 60d
resources: {vat: {capacity: 4}, pump: {}}
continuous:
  well: {initial: 0, rate: 0}
  store: {initial: 0, rate: -store / 2d}
processes:
  orders: {start: 0, steps: [loop: [spawn: batch, wait: exponential(6h)]]}
  batch:
    locals: {cells: 0.1, sugar: "uniform(15, 25)", mu: "normal(0.3, 0.02) / 1h", begun: 0}
    steps:
      - request: vat
      - set: {begun: time}
      - work:
          rates:
            cells: mu * cells * sugar / (2 + sugar) * (1 - cells / 30)^0.8
            sugar: -2 * mu * cells * sugar / (2 + sugar) * (1 - cells / 30)^0.8
          until: sugar < 0.5
      - tally: {hours: (time - begun) / 1h}
      - request: pump
      - set: {well: cells}
      - release: vat
      - work: {rates: {well: -(1 + well) / 20min, store: (1 + well) / 20min}, until: well <= 0}
