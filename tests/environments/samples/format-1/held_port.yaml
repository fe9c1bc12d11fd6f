# A port held between ticks, though it fed a rate.
duration: 4
templates:
  sum: {ports: {u: 0}, continuous: {x: {initial: 0, rate: u}}}
units: [{id: a, template: sum}]
interventions: [{at: 0, target: a.u, value: 4, profile: ramp, over: 4}]
