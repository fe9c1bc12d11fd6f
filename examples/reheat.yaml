# A reheat furnace: part queue, part physics and part control loop.
#
# Ingots arrive in the yard, queue for a pit, and heat until they reach their target. Each draws heat from
# the furnace, whose temperature a PID holds through a noisy thermocouple and a slow gas valve.
duration: 3d
dt: 30s
seed: 1
runs: 64
init: {coarse: {dt: 2min}}  # a nested copy settles at a longer step, and hands over
warmup: 12h                 # the pits start empty

parameters:
  setpoint: 1250  # °C

environments:
  yard:
    processes:
      arrivals:
        start: 0
        steps:
          - loop:
              - spawn: furnace.ingot
              - wait: exponential(1.25h)
      clerk:
        start: 0
        locals: {before: 0}
        steps:
          - loop:
              - set: {before: furnace.heating.count}
              - wait: 1h
              - tally: {throughput: furnace.heating.count - before}
    labels:
      throughput: {unit: ingots/h}

  furnace:
    resources:
      pit: {capacity: 7}
    continuous:
      temperature: {guess: 1000, rate: (25 + 30 * valve - temperature) / 2h}
    operators:
      - {id: target, op: schedule, value: setpoint}
      - {id: probe, op: lag, tau: 1min, inputs: {u: temperature}}
      - {id: noisy, op: white_noise, std: 1, inputs: {u: probe}}
      - {id: reading, op: quantize, step: 0.5, inputs: {u: noisy}}
      - {id: controller, op: pid, Kc: 0.3, Ti: 30min, inputs: {pv: reading, sp: target}}
      - {id: valve, op: delay, theta: 2min, inputs: {u: controller}}
      - {id: fuel, op: expression, value: 40 * valve}
    processes:
      ingot:
        locals:
          arrived: time
          core: uniform(100, 200)
          goal: uniform(1000, 1100)
          k: normal(0.25, 0.02) / 1h
        steps:
          - request: pit
          - tally: {waiting: (time - arrived) / 1h}
          - set: {arrived: time}
          - work:
              rates:
                core: k * (temperature - core)
                temperature: -0.3 * k * (temperature - core)
              until: core >= goal
          - release: pit
          - tally: {heating: (time - arrived) / 1h}
    statistics:
      waiting: {quantiles: [0.5, 0.95]}
      heating: {quantiles: [0.5, 0.95]}
    labels:
      temperature: {unit: °C}
      fuel: {unit: m³/h}
      waiting: {unit: h}
      heating: {unit: h}

output:
  every: 10min
  signals: [furnace.temperature, furnace.fuel, furnace.pit.queue, furnace.pit.busy]
