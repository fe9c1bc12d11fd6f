# Work that ends just as its unit fails is done, whichever way its end is rounded.
# expect: e0.done.mean = 10
# expect: e1.done.mean = 5
# expect: e2.done.mean = 7
# expect: e3.done.mean = 3
# expect: e4.done.mean = 3
# expect: e5.done.mean = 11
# expect: e6.done.mean = 0.7
# expect: e7.done.mean = 13
# expect: e8.done.mean = 1
# expect: e9.done.mean = 0.1
# expect: resumed.done.mean = 50
# expect: longer.done.mean = 20.001
duration: 100
environments:
  e0:
    parameters: {speed: 2, life: 10, lasts: life}
    resources: &machine {m: {failures: {up: life, down: 10}}}
    processes: &job
      job:
        start: 0
        locals: {x: 0}
        steps: [request: m, work: {rates: {x: speed}, until: x >= speed * lasts}, tally: {done: time}]
  e1: {parameters: {speed: 3, life: 5, lasts: life}, resources: *machine, processes: *job}
  e2: {parameters: {speed: 1, life: 7, lasts: life}, resources: *machine, processes: *job}
  e3: {parameters: {speed: 7, life: 3, lasts: life}, resources: *machine, processes: *job}
  e4: {parameters: {speed: 0.1, life: 3, lasts: life}, resources: *machine, processes: *job}
  e5: {parameters: {speed: 0.3, life: 11, lasts: life}, resources: *machine, processes: *job}
  e6: {parameters: {speed: 9, life: 0.7, lasts: life}, resources: *machine, processes: *job}
  e7: {parameters: {speed: 1.7, life: 13, lasts: life}, resources: *machine, processes: *job}
  e8: {parameters: {speed: 6, life: 1, lasts: life}, resources: *machine, processes: *job}
  e9: {parameters: {speed: 11, life: 0.1, lasts: life}, resources: *machine, processes: *job}
  resumed: {parameters: {speed: 3, life: 10, lasts: 30}, resources: *machine, processes: *job}
  longer: {parameters: {speed: 3, life: 10, lasts: 10.001}, resources: *machine, processes: *job}
