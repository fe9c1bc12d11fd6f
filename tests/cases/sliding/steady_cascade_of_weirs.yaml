# Each tank overflows into the next, and loses 0.5 through its floor. The fourth no longer fills.
# expect: h[2]@0 = 5 +- 1e-10
# expect: spill[2]@0 = 0.3 +- 1e-9
# expect: h[3]@0 = 3 +- 1e-8
duration: 10
continuous: {h: {over: {i: 5}, guess: 1, rate: "if(i == 0, 1.8, spill[i - 1]) - 0.1 * h[i] - spill[i]"}}
equations: {spill: {over: {i: 5}, value: "if(h[i] > 5, 10, 0)"}}
output: {every: 5}
