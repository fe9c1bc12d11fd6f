# The doctor waits for a test that needs the room which the doctor holds.
# refuse: deadlock 'doctor' 'room' 'test'
duration: 10
resources: {room: {}}
processes:
  doctor: {start: 0, locals: {h: 0}, steps: [request: room, spawn: {process: test, into: h}, wait: {instance: h}]}
  test: {steps: [request: room]}
