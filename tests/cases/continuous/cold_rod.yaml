# The cold cells ahead of the heat have the tightest tolerances, and must not hide that the rod is stiff.
# The value is the sum over the rod's modes.
# expect: c[99].T.final = 0.4140530861 +- 1e-9
# expect: work ode_steps <= 150
duration: 0.2
environments:
  c:
    count: 200
    continuous:
      T:
        initial: 0
        rate: 201^2 * (if(index > 0, c[index - 1].T, 1) + if(index < 199, c[index + 1].T, 0) - 2 * T)
output: {signals: ["c[99].T"]}
