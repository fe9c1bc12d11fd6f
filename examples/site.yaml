# A site of three connected plants. The front end meters and preheats the feed, a reactor converts it, and the
# back end blends the product and holds it in a drum. A batch process finishes what the drum passes on, and
# ships load it from a tank. One crew cleans whichever heater has fouled.
seed: 3
duration: 60d
dt: 5s

parameters: {feed_rate: 12, batch_size: 60, cargo: 900}
resources:
  crew: {capacity: 1}
tallies: [wait_for_crew]

templates:
  # Watches a heater's fouling, and has the crew clean it.
  cleaning_round:
    options: {heater: ""}
    parameters: {limit: 0.12, job: 8h}
    processes:
      round:
        start: 0
        locals: {asked: 0}
        steps:
          - loop:
              - until: ${heater}.fouled > limit
              - set: {asked: time}
              - request: crew
              - tally: {wait_for_crew: time - asked}
              - task: {name: stop, target: "${heater}", duration: job}
              - wait: job
              - task: {name: clean, target: "${heater}"}
              - release: crew
              - until: ${heater}.fouled < limit

environments:
  front:
    units:
      - {id: FIC-101, template: flow_loop, sp: feed_rate, span: [0, 25], K: 0.25, Kc: 1, Ti: 10s, Kp: 0.5}
      - {id: E-102, template: heat_exchanger, sp: 55, F_nom: 12, inputs: {flow: FIC-101.cv}}
      - {id: upkeep, template: cleaning_round, heater: E-102}
    exogenous:
      - {target: FIC-101.pressure, source: {kind: ou, std: 0.3, tau: 20min}, unit: bar}
      - {target: E-102.inlet_temp, source: {kind: ou, mean: 20, std: 3, tau: 6h}, unit: °C}
    degradation:
      - {target: E-102, kind: fouling, rate: 0.0145}

  conversion:
    units:
      - {id: R-201, template: reactor, inputs: {flow: front.FIC-101.cv, feed_temp: front.E-102.cv}}
      - {id: upkeep, template: cleaning_round, heater: R-201}
    degradation:
      - {target: R-201, kind: fouling, rate: 0.01}

  back:
    dt: 10s
    units:
      - id: M-301
        template: mixer
        flow_b: 3
        prop_b: 1
        inputs: {flow_a: front.FIC-101.cv, prop_a: conversion.R-201.q_product}
      - {id: LIC-302, template: level_loop, inputs: {inflow: M-301.flow}}

  finishing:
    continuous:
      buffer: {initial: 0, rate: back.LIC-302.outflow / 1h}
    resources:
      kettle: {capacity: 2}
    processes:
      charger:
        start: 0
        steps:
          - loop: [until: buffer >= batch_size, set: {buffer: buffer - batch_size}, spawn: batch]
      batch:
        locals: {charged: time, temp: 40}
        steps:
          - request: kettle
          - work: {rates: {temp: (160 - temp) / 2h}, until: temp >= 120}
          - wait: triangular(2h, 3h, 5h)
          - put: {tank: product, amount: batch_size}
          - release: kettle
          - tally: {batch_hours: (time - charged) / 1h}

  harbour:
    resources:
      berth: {capacity: 1}
    processes:
      line:
        start: 2d
        steps:
          - loop:
              - spawn: ship
              - wait: uniform(2d, 3d)
      ship:
        locals: {arrived: time}
        steps:
          - request: berth
          - repeat: cargo / 100
            do: [get: {tank: product, amount: 100}, wait: 30min]
          - tally: {days_in_port: (time - arrived) / 1d}

tanks:
  product: {capacity: 2500}

output: {every: 15min}
