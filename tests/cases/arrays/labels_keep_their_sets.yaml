# A label keeps its set in a call and in a comparison.
# expect: via[acid].final = 4
# expect: via[salt].final = 1
# expect: e.final = 4
# expect: cmp[acid].final = 1
# expect: cmp[salt].final = 0
# expect: I[salt][salt].final = 1
# expect: I[sugar][salt].final = 0
# expect: I[salt][acid].final = 0
duration: 1
sets: {comp: [salt, sugar, acid], ions: [acid, salt]}
parameters: {f: {over: comp, value: [1,2,4]}}
functions: {g(c): "f[c]"}
equations: {direct: {over: ions, value: "f[ions]"}, via: {over: ions, value: "g(ions)"}, d: "f[ions.acid]", e: "g(ions.acid)", cmp: {over: ions, value: "ions == comp.acid"}, I: {over: [comp, ions], value: "comp == ions"}}
