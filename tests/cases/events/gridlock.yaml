# Two jobs wait for each other's machine while a clock ticks on.
# refuse: deadlock 'gear' 'shaft' holding 'lathe' 'drill'
duration: 100
resources: {lathe: {}, drill: {failures: {up: 7, down: 50}}}
processes:
  gear: {start: 0, steps: [request: lathe, wait: 1, request: drill]}
  shaft: {start: 0, steps: [request: drill, wait: 1, request: lathe]}
  clock: {start: 0, steps: [loop: [wait: 1]]}
