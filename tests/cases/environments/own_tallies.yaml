# A tally is shared only if a parent lists it, or a step reaches for it by name.
# expect: done.count = 1
# expect: first.done.count = 1
# expect: second.done.count = 2
# expect: second.done.mean = 3.5
duration: 1
processes: {p: {start: 0, steps: [tally: {done: 1}]}}
environments:
  first:
    processes: {p: {start: 0, steps: [tally: {done: 2, second.done: 3}]}}
  second:
    processes: {p: {start: 0, steps: [tally: {done: 4}]}}
