# A tank that overflows at rest starts on its brim, and the operators see that from the first tick.
# expect: h@0 = 5 +- 1e-12
# expect: spill@0 = 2 +- 1e-9
# expect: meter.min = 2 +- 1e-8
# expect: meter.max = 2 +- 1e-8
duration: 10
dt: 0.5
continuous: {h: {guess: 0, rate: 3 - 0.2 * h - spill}}
equations: {spill: "if(h >= 5, 100, 0)"}
operators: [{id: meter, op: lag, tau: 2, inputs: {u: spill}}]
output: {every: 5}
