# Plug flow: 10 units at rate 1, stopped from 5 to 15, then rate 2. What enters at 0 has 5 to go at 15.
# expect: y@5 = 0
# expect: y@14 = 0
# expect: y@17 = 0
# expect: y@19 = 1
# expect: z@9 = 0
# expect: z@10 = 1
# expect: age@30 = 25
# expect: two@40 = 36
duration: 50
operators:
  - {id: u, op: schedule}
  - {id: r, op: schedule, value: 1}
  - {id: t, op: clock}
  - {id: y, op: variable_delay, capacity: 10, max_delay: 100, inputs: {u: u, rate: r}}
  - {id: z, op: variable_delay, capacity: 10, max_delay: 100, inputs: {u: u}}
  - {id: age, op: variable_delay, capacity: 10, max_delay: 100, inputs: {u: t, rate: r}}
  - {id: two, op: variable_delay, capacity: 8, max_delay: 100, period: 2, inputs: {u: t, rate: r}}
interventions:
  - {at: 0, target: u, value: 1}
  - {at: 5, target: r, value: 0}
  - {at: 15, target: r, value: 2}
