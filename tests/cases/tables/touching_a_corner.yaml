# The peak of the sine only touches a point of the table, where rounding takes it to and fro.
# expect: area.final = 3.14159265359 +- 1e-7
duration: 6.283185307179586
tables: {gain: {rows: [[0, 0], [0.9, 0.9], [1, 5]]}}
continuous: {area: {initial: 0, rate: gain(0.5 + 0.4 * sin(time))}}
