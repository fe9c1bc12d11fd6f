# refuse: sugar else
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
parameters: {k: {over: comp, value: {salt: 1}}}
