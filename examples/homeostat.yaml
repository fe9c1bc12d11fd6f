# A plant file in Homeostat's words: a year of two grades on a reactor that ages, with its maintenance and
# random faults. `orrery run homeostat.yaml --out year` gives the historian's data and the truth behind it.
seed: 11
duration: 365d
dt: 10s
library: process@1

units:
  - {id: FIC-101, template: flow_loop, sp: 10, span: [0, 25], K: 0.25, Kc: 1, Ti: 20s, Kp: 0.5, mode: CAS}
  - {id: TIC-201, template: reactor, tuning: simc, K: {uniform: [0.9, 1.1]}}
  - {id: LIC-301, template: level_loop, tuning: simc, Kv: 0.25}

exogenous:
  - {target: rate, source: {kind: constant, value: 10}, unit: m3/h, note: the planned production rate}
  - {target: FIC-101.rsp, from: rate}
  - {target: FIC-101.pressure, source: {kind: ou, std: 0.3, tau: 20min}, unit: bar}
  - {target: TIC-201.flow, from: FIC-101.cv}
  - {target: LIC-301.inflow, from: FIC-101.cv}
  - target: TIC-201.feed_temp
    source: {kind: ou, mean: 25, std: 3, tau: 6h}
    unit: °C
    measured: {tag: TT-200, sensor: thermocouple, span: [0, 60]}

regimes:
  light: {rate: 12, TIC-201.sp: 75}
  heavy: {rate: 8, TIC-201.sp: 85}

plan:
  start: light
  production:
    cycle: [light, heavy]
    campaign: {light: {uniform: [5d, 9d]}, heavy: 3d}
    over: 2h
  maintenance:
    - {task: clean, target: TIC-201, every: 60d, jitter: 5d}
    - {task: calibrate, target: [FT-101, TT-201, AT-201], every: 90d, first: 30d}
    - {task: stop, target: [FIC-101, TIC-201], at: 180d, duration: 2d, note: the turnaround}
    - {task: replace_catalyst, target: TIC-201, at: 181d}
    - {task: replace_valve, target: FIC-101, at: 181d}

degradation:
  - {target: TIC-201, kind: fouling, rate: 0.002}
  - {target: TIC-201, kind: catalyst_decay, rate: 0.001}
  - {target: AT-201, kind: sensor_drift, rate: 0.01}

faults:
  - {target: FIC-101, every: 120d, after: 30d, kinds: {valve_stiction: 2, sensor_bias: 1}}

output: {every: 10min, start: 2025-01-01}
