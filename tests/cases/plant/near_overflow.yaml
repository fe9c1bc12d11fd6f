# Results that are finite although the terms that they are usually worked out from are not.
# expect: folded.final = 1.463226863397961e308
# expect: stepped.final = -1.463226863397961e308
# expect: even.final = 1.463226863397961e308
# expect: logarithm.final = 709.196208642166 +- 1e-12
# expect: evaluated.final = 709.196208642166 +- 1e-12
duration: 2
init: none
variables: {folded: sinh(710.27), x: -710.27, huge: 1e308}
equations: {evaluated: log1p(huge)}
operators:
  - {id: stepped, op: expression, value: sinh(x)}
  - {id: even, op: expression, value: cosh(x)}
  - {id: logarithm, op: expression, value: log1p(huge)}
