# refuse: comp job
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
variables: {C: {over: comp}, N: {over: job}}
equations: {x: "sum(C[*] * N[*])"}
