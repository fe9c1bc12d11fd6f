# An expression that reads a member before the first is an error.
# refuse: 6: -1
duration: 1
templates: {t: {ports: {u: 0}, continuous: {x: {initial: 0, rate: u}}}}
parameters: {feed: 7}
units: [{id: a, template: t, count: 2, inputs: {u: "feed + 0.5 * a[index - 1].x"}}]
