# The runs that `precision` has yet to add have the default capacity until the first shift.
duration: 2d
runs: 2
precision: {of: noise.mean, absolute: 1e-9, max_runs: 30}
resources:
  nurse: {schedule: [[8h, 3], [20h, 2]], repeat: 1d}
processes:
  p: {start: 1h, steps: [tally: {first_night: nurse.capacity, noise: exponential(1)}]}
