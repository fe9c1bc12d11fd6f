# Two blocks stick to the ground and to each other. How they share the load is open, but their motion is not: the first
# breaks loose when the pull passes 1.5. Two full tanks with a pipe between them are not ambiguous either.
# expect: v1.final = 10.125 +- 1e-6
# expect: v2.final = 0 +- 1e-9
# expect: spilt.final = 6 +- 1e-6
duration: 6
continuous:
  v1: {initial: 0, rate: time - sign(v1) - 0.5 * sign(v1 - v2)}
  v2: {initial: 0, rate: 0.5 * sign(v1 - v2) - 2 * sign(v2)}
  a: {initial: 1, rate: "1 - pipe - if(a >= 1, 3, 0)"}
  b: {initial: 1, rate: "0.5 + pipe - if(b >= 1, 3, 0)"}
  spilt: {initial: 0, rate: "if(a >= 1, 3, 0)"}
equations: {pipe: "if(a > b, a - b, 0)"}
