# A function reads the names around its declaration, and each call and each element draws by itself.
# expect: inner.y.final = 12
# expect: picked.final = 5
# expect: differ.final = 1
# expect: across gap.final.mean = 0 +- 0.2
# expect: across square.final.mean = 4 +- 0.8
duration: 1
runs: 400
parameters:
  k: 2
  w: {over: {i: 2}, value: [4, 5]}
  noise: {over: {i: 2}, value: shake()}
functions:
  scale(x): k * x
  twice(k): scale(scale(k))
  weight(n): if(n < 2, w[n], 0)
  shake(): normal(0, 1)
variables: {gap: "shake() - shake() + noise[0] - noise[1]"}
environments:
  inner: {parameters: {k: 100}, equations: {y: twice(3)}}
equations:
  picked: weight(1) + weight(2)
  square: gap^2
  differ: noise[0] != noise[1]
