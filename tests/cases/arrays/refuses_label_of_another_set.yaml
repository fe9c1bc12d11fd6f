# refuse: gear comp job
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
variables: {C: {over: comp}}
equations: {x: {over: job, value: "C[job]"}}
