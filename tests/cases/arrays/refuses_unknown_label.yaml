# refuse: 6:14 unknown label suger comp sugar
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
variables: {C: {over: comp}}
equations:
  x: 1 + 2*C[suger]
