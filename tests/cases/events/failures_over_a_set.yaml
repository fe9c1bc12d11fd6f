# Each machine fails by its own times.
# expect: machine[lathe].down.mean = 0.2
# expect: machine[drill].down_share.mean = 0.1
# expect: press[drill].down.mean = 0.5
# expect: most.final = 1
duration: 20
sets: {station: [lathe, drill]}
parameters: {life: {over: station, value: [4, 9]}}
resources:
  machine: {over: station, failures: {up: "life[station]", down: 1}}
  press: {over: station, failures: {up: [4, 1], down: 1}}
processes:
  look: {start: 4.5, steps: [tally: {most: "sum(machine[*].down)"}]}
