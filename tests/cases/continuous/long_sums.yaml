# Sums over 300 separate decays, of which each is switched off at a time of its own.
# Part i is on until i / 100, so the integral of the switches is 448.5, and that of the parts 300 (1 - e^-4).
# expect: hours.final = 448.5 +- 1e-9
# expect: area.final = 294.505308333 +- 1e-5
# expect: total.mean = 73.626327083 +- 1e-5
# expect: total.max = 300 +- 1e-9
duration: 4
environments:
  part:
    count: 300
    variables: {on: 1}
    continuous: {x: {initial: 1, rate: -x + 0 * on}}
    interventions: [{at: index / 100, target: on, value: 0}]
equations: {total: "sum(part[*].x)"}
continuous: {hours: {initial: 0, rate: "sum(part[*].on)"}, area: {initial: 0, rate: total}}
output: {every: 2, signals: [hours, area, total]}
