# The locals of work that begins during a slide share its blend.
# expect: t.mean = 5
duration: 10
continuous: {a: {initial: 0, rate: 1-sa}}
equations: {sa: "if(a>=1,5,0)"}
processes:
  p:
    start: 2
    locals: {m: 0}
    steps: [{work: {rates: {m: sa}, until: m>=3}}, {tally: {t: time}}]
