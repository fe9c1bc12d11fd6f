# A rod that starts at rest holds still until its end is heated, and then comes to its new line.
# expect: middle.min = 55
# expect: middle.final = 105
duration: 4000
variables: {hot: 100}
environments:
  cell:
    count: 9
    continuous:
      T: {guess: 0, rate: "if(index > 0, cell[index - 1].T, hot) + if(index < 8, cell[index + 1].T, 10) - 2 * T"}
equations: {middle: "cell[4].T"}
interventions: [{at: 1000, target: hot, value: 200}]
