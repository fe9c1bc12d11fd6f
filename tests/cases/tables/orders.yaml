# Rows give their cells to locals. An empty cell leaves the local's own value, and later locals see them all.
# expect: shafts.mean = 0.6666667
# expect: load.mean = 6
# expect: slack.mean = 2
# expect: time = 3600
sets: {job: [gear, shaft]}
tables: {orders: {file: orders.csv, x: released}}
processes:
  order:
    start: {table: orders}
    locals: {job: 0, size: 1, due: 0, twice: 2 * size}
    steps: [tally: {shafts: job == shaft, load: twice, slack: (due - time) / 1h}]
