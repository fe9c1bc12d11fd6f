# An inner reduction is written out once, whichever branch it stands in.
# expect: shares.final = 1 +- 1e-9
# expect: deep.final = 268435456
duration: 1
variables: {x: {over: {i: 2}, value: 1}, y: {over: {i: 5000}, value: 1}}
equations:
  shares: sum(if(y[*] > 0, y[*] / sum(y[*]), 0))
  deep: sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, sum(if(x[*] > 0, 1, 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0)), 0))
output: {signals: [shares, deep]}
