# An intervention cancels a fault's ramp, so a second fault builds on the value that it set.
# expect: TT-1.bias.offset@290 = 5
# expect: TIC-1.plant.K@290 = 0.25
# expect: TIC-1.sensor.noisy.std@290 = 0.6
duration: 300
units: [{id: TIC-1, template: temperature_loop}]
interventions:
  - {at: 10, target: TT-1, fault: sensor_drift, magnitude: 10, over: 200}
  - {at: 10, target: TIC-1, fault: fouling, over: 200}
  - {at: 10, target: TT-1, fault: sensor_noise, over: 200}
  - {at: 50, target: TT-1.bias.offset, value: 1}
  - {at: 50, target: TIC-1.plant.K, value: 0.5}
  - {at: 50, target: TIC-1.sensor.noisy.std, value: 0.3}
  - {at: 60, target: TT-1, fault: sensor_bias, magnitude: 2}
  - {at: 60, target: TIC-1, fault: fouling, magnitude: 0.5, over: 20}
  - {at: 60, target: TT-1, fault: sensor_noise, magnitude: 2}
output: {signals: [TT-1.bias.offset, TIC-1.plant.K, TIC-1.sensor.noisy.std]}
