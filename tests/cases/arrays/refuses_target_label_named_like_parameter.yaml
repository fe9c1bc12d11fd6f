# refuse: comp.water
duration: 1
sets: {comp: [water, steam]}
parameters: {water: 1}
variables: {C: {over: comp, value: [5,7]}}
interventions: [{at: 0.5, target: "C[water]", value: 99}]
