# An option was pasted as text: 2*1+2.
duration: 4
templates:
  cell: {options: {w: 1}, continuous: {x: {initial: 0, rate: "2*${w}"}}}
units: [{id: a, template: cell, w: 1+2}]
