# Work that begins during a slide shares its blend.
# expect: got.final = 8
# expect: lost.final = 9
duration: 10
continuous: {a: {initial: 0, rate: 1-sa}, got: {initial: 0}, lost: {initial: 0, rate: sa}}
equations: {sa: "if(a>=1,5,0)"}
processes: {p: {start: 2, steps: [{work: {rates: {got: sa}, timeout: 8}}]}}
