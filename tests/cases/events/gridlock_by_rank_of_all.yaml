# refuse: deadlock 'p' 'q'
duration: 100
resources: {a: {}, b: {}}
processes:
  p: {start: 0, steps: [request: a, wait: 2, request: {resource: b, rank: -5}]}
  q: {start: 1, steps: [request: {all: [a, b], rank: -1}]}
