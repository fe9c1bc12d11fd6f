# A dead time that was raised past its history repeated the oldest value.
duration: 3000
init: none
operators: [{id: d, op: delay, theta: 2, inputs: {u: time}}]
interventions: [{at: 2900, target: d.theta, value: 2000}]
output: {every: 1000}
