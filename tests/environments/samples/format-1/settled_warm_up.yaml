# The runs that `precision` has yet to add settle after their warm-up.
duration: 10
runs: 2
precision: {of: noise.mean, absolute: 1e-9, max_runs: 30}
init: {coarse: {until: 100, model: {continuous: {sludge: {initial: 0, rate: 5 - sludge}}}}}
continuous: {sludge: {guess: 1, rate: (9 - sludge) / 1000}}
processes:
  p: {start: 1, steps: [tally: {noise: exponential(1)}]}
