# Ten hours of plug flow were cut to six. The scenario has a mixer of its own that extends the library's.
duration: 8h
dt: 10min
templates:
  mixer: {extends: mixer, parameters: {volume: 200}}
units: [{id: M-1, template: mixer}]
interventions: [{at: 1h, target: M-1.prop_a, value: 5}]
