# `--set` names elements and members by their labels.
# options: --set f[comp.salt]=3 --set cell[sugar].T=9 --set cell[comp.acid].T=8
# expect: c[salt].final = 3
# expect: c[sugar].final = 9
# expect: c[acid].final = 8
duration: 1
sets: {comp: [salt, sugar, acid]}
parameters: {f: {over: comp, value: [1, 2, 4]}}
environments:
  cell: {count: comp, variables: {T: "f[index]"}}
equations: {c: {over: comp, value: "cell[comp].T"}}
