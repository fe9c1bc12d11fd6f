# A process wakes on the turn of a slow sibling, whose next turn sees what it wrote.
# expect: guard.woke.final = 10
# expect: tank.level@10 = 10
# expect: tank.feed@14 = 1
# expect: tank.feed@15 = 0
# expect: tank.level@15 = 15
# expect: tank.level.final = 15
duration: 30
init: none
environments:
  tank:
    dt: 5
    operators:
      - {id: feed, op: schedule, value: 1}
      - {id: level, op: integrator, inputs: {u: feed}}
  guard:
    processes:
      p: {start: 0, steps: [until: tank.level >= 7, tally: {woke: time}, set: {tank.feed: 0}]}
