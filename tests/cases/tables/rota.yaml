# A rota that begins at 06:00 and repeats: midnight is in its third shift.
# expect: nurses.final = 2.75
# expect: porters.final = 1.25
duration: 2d
tables:
  rota: {columns: [hour, nurses, porters], rows: [[6, 4, 2], [14, 3, 1], [22, 1, 1], [28, 2, 0]], x_unit: 1h, repeat: 1d}
  plain: {rows: [[0, 1], [36h, 2]]}
resources:
  nurse: {schedule: {table: rota.nurses}}
  porter: {schedule: {table: plain}}
continuous: {nurses: {initial: 0, rate: nurse.capacity / 2d}, porters: {initial: 0, rate: porter.capacity / 2d}}
