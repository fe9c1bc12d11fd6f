# At a constant rate a step is very long, and the search must not visit every stair in it. All pieces are straight.
# expect: L.final = 0.531260954 +- 1e-7
duration: 30
variables: {open: 1}
continuous:
  L: {initial: 0.1, rate: open * (0.31 + round(L)) * 1.3}
processes:
  batch:
    start: 0
    steps:
      - loop:
          - set: {open: 1}
          - until: L >= 1.7
          - set: {open: 0}
          - wait: 0.67
          - work: {rates: {L: "-if(L > 0.7, 1.33, 0.53)"}, until: L <= 0.3}
