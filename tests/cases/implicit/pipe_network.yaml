# A junction's balance does not read its pressure, and the search starts from no flow. One branch is a dead end.
# expect: q1@0 = 2.4961508830 +- 1e-8
# expect: q4@0 = 0 +- 1e-6
# expect: q1.final = -1.6641005887 +- 1e-8
# expect: reversed.mean = 9 +- 1e-6
duration: 13
continuous: {supply: {initial: 9, rate: -1}}
unknowns:
  q1: {zero: supply - p - q1 * abs(q1)}
  q2: {zero: p - q2 * abs(q2)}
  q3: {zero: p - 4 * q3 * abs(q3)}
  q4: {zero: p - shut - q4 * abs(q4)}
  p: {zero: q1 - q2 - q3 - q4}
  shut: {zero: q4}
triggers: [{when: q1 < 0, do: [tally: {reversed: time}]}]
output: {every: 1}
