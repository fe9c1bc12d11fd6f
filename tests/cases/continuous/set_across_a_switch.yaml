# At time 2, each variable is set to the other side of a comparison or a corner in its own rate.
# expect: step.final = 2 +- 1e-9
# expect: friction.final = -4 +- 1e-9
# expect: corner.final = -2.718281828 +- 1e-6
# expect: weir.final = 1.25 +- 1e-6
# expect: follower.final = 1.75 +- 1e-6
duration: 3
continuous:
  step: {initial: 0.5, rate: "if(step > 1, -1, -0.1)"}
  friction: {initial: 3, rate: -sign(friction)}
  corner: {initial: 3, rate: -abs(corner)}
  weir: {initial: 0.5, rate: "-sqrt(max(weir - 1, 0))"}
  leader: {initial: 0, rate: 0}
  follower: {initial: 1, rate: "sqrt(max(leader - follower, 0))"}
interventions: [{at: 2, target: step, value: 3}, {at: 2, target: friction, value: -5}]
processes:
  setter: {start: 2, steps: [set: {corner: -1, weir: 2, leader: 2}]}
