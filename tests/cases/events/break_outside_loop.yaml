# refuse: 'break' inside
processes:
  p: {start: 0, steps: [loop: [wait: 1, call: leave]]}
  leave: {steps: [break]}
