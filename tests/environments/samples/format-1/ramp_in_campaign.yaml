# A campaign included its ramp, a plan kept its written place, and a drawn jitter went either way.
duration: 5500
dt: 10
variables: {load: 0}
continuous: {total: {initial: 0, rate: load + 100 * FIC-1.mode}}
units: [{id: FIC-1, template: flow_loop}]
regimes: {low: {load: 1}, high: {load: 2}}
plan:
  production: {cycle: [low, high], campaign: 1000, over: 400}
  maintenance: [{task: stop, target: FIC-1, every: 1800, duration: 200, jitter: {uniform: [500, 600]}}]
interventions: [{at: 3000, target: load, value: 7}]
