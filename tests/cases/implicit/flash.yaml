# Rachford and Rice's flash, with the liquid's composition as unknowns too, as the feed warms up.
# expect: V.final = 0.2815499438 +- 1e-8
# expect: x[heavy].final = 0.5162888853 +- 1e-8
duration: 100
sets: {comp: [light, middle, heavy]}
parameters:
  z: {over: comp, value: [0.3, 0.3, 0.4]}
  K0: {over: comp, value: [3, 1.1, 0.2]}
continuous: {T: {initial: 345, rate: 350 - T}}
equations: {K: {over: comp, value: "K0[comp] * exp(3000 * (1 / 350 - 1 / T))"}}
unknowns:
  x: {over: comp, guess: 0.3, lo: 0, hi: 1, zero: "x[comp] * (1 + V * (K[comp] - 1)) - z[comp]"}
  V: {guess: 0.5, lo: 0, hi: 1, zero: "sum(K[*] * x[*]) - sum(x[*])"}
