# A column of 41 stages with three components, in minutes. Each stage's temperature is an unknown: its bubble
# point. The feed's composition swings.
duration: 1000
solver: {rtol: 1e-6, atol: 1e-8}
output: {signals: [top, heat], every: 1000}
parameters: {L: 2.7, V: 3.2}
continuous:
  a:
    over: {i: 41}
    initial: 0.4
    rate: >-
      2 * (if(i == 40, V * (ya[i - 1] - a[i]), if(i < 20, L + 1, L) * a[i + 1] - V * ya[i]
      + if(i == 0, -(L + 1 - V) * a[i], V * ya[i - 1] - if(i <= 20, L + 1, L) * a[i])) + if(i == 20, fed, 0))
  b:
    over: {i: 41}
    initial: 0.3
    rate: >-
      2 * (if(i == 40, V * (yb[i - 1] - b[i]), if(i < 20, L + 1, L) * b[i + 1] - V * yb[i]
      + if(i == 0, -(L + 1 - V) * b[i], V * yb[i - 1] - if(i <= 20, L + 1, L) * b[i])) + if(i == 20, 0.3, 0))
equations:
  fed: 0.4 + 0.1 * sin(time / 20)
  ya: {over: {i: 41}, value: "a[i] * exp(10.5 - 3700 / T[i])"}
  yb: {over: {i: 41}, value: "b[i] * exp(10.6 - 3900 / T[i])"}
  top: a[40]
  heat: T[0]
unknowns:
  T: {over: {i: 41}, guess: 365, zero: "ya[i] + yb[i] + (1 - a[i] - b[i]) * exp(10.7 - 4100 / T[i]) - 1"}
