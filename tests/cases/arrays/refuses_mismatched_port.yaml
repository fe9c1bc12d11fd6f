# refuse: comp job tank.inlet
duration: 1
sets: {comp: [salt, sugar], job: [gear, shaft]}
variables: {C: {over: comp}}
templates: {t: {ports: {inlet: {over: job}}}}
units: [{id: tank, template: t, inputs: {inlet: C}}]
