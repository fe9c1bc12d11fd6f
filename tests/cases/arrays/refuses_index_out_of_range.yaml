# refuse: index 3 range T
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
continuous: {T: {over: {i: 3}, initial: 0, rate: "T[i + 1]"}}
