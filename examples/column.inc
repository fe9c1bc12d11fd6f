# A binary distillation column, for column.yaml.
templates:
  column:  # stage 0 is the reboiler, and the last is the condenser; flows are in kmol/min
    parameters: {stages: 41, feed_stage: 20, volatility: 1.5, holdup: 0.5, lag: 0.063, L0: 2.70629}
    ports: {F: 1, zF: 0.5, reflux: 2.70629, boilup: 3.20629}
    equations:
      top: "stage[stages - 1].x"
      bottom: "stage[0].x"
      D: "0.5 + 10 * (stage[stages - 1].M - holdup)"
      B: "0.5 + 10 * (stage[0].M - holdup)"
    environments:
      stage:
        count: stages
        parameters: {last: index == stages - 1, fed: index == feed_stage}
        equations:
          y: volatility * x / (1 + (volatility - 1) * x)
          L: "if(last, reflux, if(index == 0, 0, L0 + (index <= feed_stage) + (M - holdup) / lag))"
          V: "if(last, 0, boilup)"
          drawn: "if(last, D, if(index == 0, B, 0))"
          from_above: "if(last, 0, stage[index + 1].L * (stage[index + 1].x - x))"
          from_below: "if(index > 0, boilup * (stage[index - 1].y - x), 0)"
        continuous:
          x: {guess: 0.5, rate: (from_above + from_below - V * (y - x) + fed * F * (zF - x)) / M / 1min}
          M:
            guess: holdup
            rate: "(if(last, 0, stage[index + 1].L) + if(index > 0, boilup, 0) + fed * F - L - V - drawn) / 1min"
