# expect: staff.final = 2
# expect: first_due.final = 25200
# expect: level.final = 5
# expect: slack.mean = 3600
duration: 48h
tables:
  rota: {columns: [from, nurses], rows: [["00:00", 1], ["06:00", 3], ["14:00", 2], ["22:00", 1]], repeat: 1d}
  dues: {key: job, columns: [job, due], rows: [[1, "07:00"], [2, "15:00"]]}
  orders: {columns: [at, job, due], rows: [[6h, 3, "07:00"], ["14:00", 2, "3:00 pm"]]}
  curve: {x: ["06:00", "08:00"], y: [0, 10]}
resources: {nurses: {schedule: {table: rota}}}
processes:
  order: {start: {table: orders}, locals: {due: 0}, steps: [tally: {slack: due - time}]}
results: {staff: nurses.capacity.mean, first_due: dues.due(1), level: curve(7h)}
