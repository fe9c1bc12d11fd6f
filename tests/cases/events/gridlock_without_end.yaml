# The crane is free, but its queue is held up by a request that needs the bay. The run would never stop.
# refuse: deadlock 'truck' 'lift' 'bay' 'crane'
resources: {bay: {}, crane: {}}
processes:
  truck: {start: 0, steps: [request: bay, wait: 2, request: crane, stop]}
  lift: {start: 1, steps: [request: {all: [bay, crane]}]}
  clock: {start: 0, steps: [loop: [wait: 1]]}
