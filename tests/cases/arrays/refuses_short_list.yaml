# refuse: needs 2 values 3
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
parameters: {k: {over: comp, value: [1, 2, 3]}}
