# The solution slides round a circle, and then along a moving line.
# expect: r.final = 1 +- 1e-8
# expect: x.final = 0.9649660285 +- 1e-6
# expect: follower.final = -0.2623748537 +- 1e-7
duration: 50
continuous:
  x: {initial: 0.5, rate: "-y + x * if(x^2 + y^2 < 1, 1, -1)"}
  y: {initial: 0, rate: "x + y * if(x^2 + y^2 < 1, 1, -1)"}
  follower: {initial: 1, rate: 2 * sign(sin(time) - follower)}
equations: {r: "hypot(x, y)"}
