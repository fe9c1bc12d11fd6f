# A pump needs both tanks. Their levels take turns at 0, and all is pumped that the emptier has received.
# expect: used.final = 4.827301952 +- 1e-6
# expect: A.final = 0 +- 1e-9
duration: 15
continuous:
  A: {initial: 0, rate: 0.3 + 0.186 * sin(time) - pump}
  B: {initial: 0.5, rate: 0.3 - 0.111 * sin(1.664 * time) - pump}
  used: {initial: 0, rate: pump}
equations: {pump: "if(min(A, B) >= 0, 1, 0)"}
