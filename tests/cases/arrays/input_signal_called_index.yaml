# A wire from a signal called `index` follows that signal.
# expect: a[1].x.final = 9
duration: 1
templates: {t: {ports: {u: 0}, continuous: {x: {initial: 0, rate: u}}}}
variables: {index: 9}
units: [{id: a, template: t, count: 2, inputs: {u: index}}]
