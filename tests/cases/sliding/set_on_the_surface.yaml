# An event puts variables exactly on thresholds that attract them, and they slide from that instant.
# expect: spill.max = 1 +- 1e-9
# expect: weir.max = 0.5 +- 1e-9
# expect: twice.max = 1 +- 1e-9
# expect: seen.mean = 1 +- 1e-9
# expect: full.mean = 2 +- 0
# expect: full.count = 1
# expect: floods.final = 0
duration: 4
variables: {floods: 0}
continuous:
  level: {initial: 0, rate: 1 - spill}
  other: {initial: 0, rate: 1 - weir - draw}
equations: {spill: "if(level >= 5, 100, 0)", weir: "if(other >= 5, 100, 0)"}
unknowns: {draw: {zero: draw - other / 10}, twice: {zero: twice - 2 * weir}}
processes: {filler: {start: 2, steps: [set: {level: 5, other: 5}, tally: {seen: spill}]}}
triggers:
  - {when: level >= 5, do: [tally: {full: time}]}
  - {when: spill > 2 or twice > 2, do: [set: {floods: floods + 1}]}
