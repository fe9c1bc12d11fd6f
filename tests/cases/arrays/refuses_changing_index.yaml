# refuse: index element
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
variables: {C: {over: comp}}
processes: {p: {start: 0, locals: {k: 2}, steps: [set: {"C[k]": 1}]}}
