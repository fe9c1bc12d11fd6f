# refuse: array C[salt]
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
variables: {C: {over: comp}}
equations: {x: sum(C)}
