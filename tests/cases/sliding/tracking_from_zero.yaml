# Both followers are fast enough to stay on sin(time) from the start, where their tolerances are next to nothing. The
# cost has a corner on both slides but no jump, so it is not ambiguous.
# expect: z.final = 0.841470985 +- 1e-7
# expect: speed.final = 0.540302306 +- 1e-7
# expect: speed.max = 1 +- 1e-7
# expect: cost.final = 0 +- 1e-7
# expect: leads.final = 0
duration: 1
variables: {leads: 0}
continuous:
  y: {initial: 0, rate: speed}
  z: {initial: 0, rate: 1.6 * sign(y - z)}
  cost: {initial: 0, rate: "if(z > sin(time), 1, 2) * (z - sin(time))"}
equations: {speed: 1.8 * sign(sin(time) - y)}
triggers: [{when: y > sin(time), do: [set: {leads: leads + 1}]}]
