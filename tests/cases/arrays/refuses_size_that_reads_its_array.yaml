# refuse: size depends
duration: 1
parameters: {n: "sum(a[*])", a: {over: {i: n}, value: 1}}
