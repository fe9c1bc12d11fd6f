# refuse: recursive through
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
functions: {f(x): g(x), g(x): f(x - 1)}
