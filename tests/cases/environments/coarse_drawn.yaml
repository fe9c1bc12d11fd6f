# Both models draw the same parameter, so each run is handed its own rest point.
# expect: across gap.max.max = 0
# expect: across gap.min.min = 0
# expect: work settle_steps <= 500
duration: 100
runs: 9
parameters: {k: "uniform(1, 2)"}
init:
  coarse:
    model:
      dt: 60
      parameters: {k: "uniform(1, 2)"}
      operators:
        - {id: u, op: constant, value: k}
        - {id: y, op: first_order, tau: 5h, inputs: {u: u}}
operators:
  - {id: u, op: constant, value: k}
  - {id: y, op: first_order, tau: 5h, inputs: {u: u}}
  - {id: gap, op: expression, value: y - k}
