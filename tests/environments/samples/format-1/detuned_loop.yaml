# SIMC allowed for two steps, install_sensor kept the drift, and replace_valve left the valve where it was.
duration: 200
dt: 5
units: [{id: FIC-1, template: flow_loop, K: {uniform: [1.9, 2]}, tau: 16, theta: 2, tuning: simc, detune: 2, fs: 2}]
degradation: [{target: FT-1, kind: sensor_drift, rate: 1000}]
interventions: [{at: 100, target: FIC-1.sp, value: 60}]
plan:
  maintenance:
    - {task: install_sensor, target: FT-1, at: 150}
    - {task: replace_valve, target: FIC-1, at: 160}
