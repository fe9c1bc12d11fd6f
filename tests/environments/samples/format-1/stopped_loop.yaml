# A stop, which is saved while it lasts, ended in the mode that it had begun in.
duration: 100
dt: 10
units: [{id: FIC-1, template: flow_loop}]
interventions: [{at: 30, target: FIC-1.mode, value: MAN}]
plan:
  maintenance:
    - {task: stop, target: FIC-1, at: 10, duration: 50}
    - {task: remove_sensor, target: FT-1, at: 10, duration: 50}
