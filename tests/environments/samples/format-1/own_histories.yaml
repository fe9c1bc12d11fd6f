# Each history of a plant drew its own events, and `from` could make a new name.
duration: 100
family: {plants: 1, histories: 3}
custom: [{id: feed, op: schedule, value: 1}]
exogenous: [{target: copy, from: feed}]
interventions: [{at: 60, target: feed, value: {uniform: [2, 9]}}]
