# One of the victim's two units is down from time 5, and the other can be taken.
# expect: served.mean = 6
# expect: second.mean = 7
duration: 30
variables: {life: 5}
resources: {m: {capacity: 1, failures: {up: life, down: 20}}}
processes:
  setter: {start: 0.5, steps: [set: {life: 1000}, capacity: {m: 2}]}
  victim: {start: 2, steps: [request: {resource: m, units: 2}, wait: 50]}
  urgent: {start: 6, steps: [request: {resource: m, priority: 1, preempt: true}, tally: {served: time}, wait: 1]}
  next: {start: 6.5, steps: [request: {resource: m, priority: 1, preempt: true}, tally: {second: time}]}
