# The end of this work now reads the schedule's value, for which the snapshot has no cell.
duration: 12
operators: [{id: sp, op: schedule, value: 0}]
processes:
  p: {start: 0, locals: {x: 2}, steps: [set: {sp: 9}, wait: 2, work: {rates: {x: 1}, until: x >= sp}, tally: {done: time}]}
