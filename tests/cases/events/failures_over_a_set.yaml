# Each machine fails by its own times.
# expect: machine[lathe].down.mean = 0.2
# expect: machine[drill].down_share.mean = 0.1
# expect: most.final = 1
duration: 20
sets: {station: [lathe, drill]}
parameters: {life: {over: station, value: [4, 9]}}
resources:
  machine: {over: station, failures: {up: "life[station]", down: 1}}
processes:
  look: {start: 4.5, steps: [tally: {most: "sum(machine[*].down)"}]}
