# refuse: 2000000 elements
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
variables: {T: {over: {i: 1e6, j: 1e6}}}
