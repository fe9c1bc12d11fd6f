# The heater is on for a quarter of the time, however its comparison is written, and the tank is full from time 1. A
# record has the share, while the model reads the comparison as written.
# expect: heating.mean = 0.25 +- 1e-9
# expect: not_above.mean = 0.25 +- 1e-9
# expect: heating@2 = 0.25 +- 1e-9
# expect: full.final = 0.25 +- 1e-9
# expect: nearly_full.mean = 0.7525 +- 1e-9
# expect: seen.mean = 1
duration: 4
continuous:
  temp: {initial: 20, rate: 12 * heating - (temp - 17)}
  level: {initial: 0, rate: "1 - if(full, 4, 0)"}
equations: {heating: temp < 20, not_above: temp <= 20, full: level >= 1, nearly_full: level >= 0.99}
processes: {reader: {start: 2, steps: [tally: {seen: full}]}}
output: {every: 1}
