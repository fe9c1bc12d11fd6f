# One work takes over from another during a slide.
# expect: got.final = 9
duration: 10
continuous: {a: {initial: 0, rate: 1-sa}, got: {initial: 0}}
equations: {sa: "if(a>=1,5,0)"}
processes: {p: {start: 0, steps: [{work: {rates: {got: sa}, timeout: 3}},{work: {rates: {got: sa}, timeout: 7}}]}}
