# A part whose condition read a drawn value took its `otherwise`.
duration: 4
parameters: {n: "uniform(6, 7)"}
parts: [{when: n > 5, adds: {variables: {v: 1}}, otherwise: {variables: {v: 2}}}]
