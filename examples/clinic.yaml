# A walk-in clinic. Arrivals vary by the hour, urgent patients go first, and doctors work in three shifts.
duration: 100d
runs: 20
sets: {class: [urgent, routine]}
tables:
  demand: {file: clinic_arrivals.csv, x_unit: 1h, per: 1h, repeat: 1d, interpolation: step}
  rota: {rows: [[0, 2], [8, 5], [16, 4]], x_unit: 1h, repeat: 1d}
  care:
    key: class
    columns: [class, priority, mean, sd]
    rows: [[urgent, 1, 30min, 15min], [routine, 0, 15min, 8min]]
resources: {doctor: {schedule: {table: rota}}}
tallies: {minutes_waited: {over: class}}
processes:
  door: {start: 0, steps: [loop: [wait: arrivals(demand), spawn: patient]]}
  patient:
    locals: {kind: "discrete(urgent, 0.2, routine, 0.8)", arrived: time}
    steps:
      - request: {resource: doctor, priority: care.priority(kind)}
      - tally: {"minutes_waited[kind]": (time - arrived) / 1min}
      - wait: lognormal_mean(care.mean(kind), care.sd(kind))
      - release: doctor
