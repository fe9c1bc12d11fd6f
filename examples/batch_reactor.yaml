# Batches of an exothermic reaction A -> B, with Arrhenius kinetics. A sampled PID sets the jacket's supply
# temperature, and a recipe moves its setpoint: heat, react to 98 % conversion, cool, and recharge.
# Temperatures are in kelvin, and concentrations in mol/L.
duration: 12h
dt: 5s
init: none
parameters:
  charge: 2
  frequency: 2.5e7 # 1/s
  activation: 8500 # energy over the gas constant, K
  rise: 15 # adiabatic, K per mol/L
continuous:
  a: {initial: charge, rate: -reaction}
  b: {initial: 0, rate: reaction}
  temp: {initial: 295, rate: rise * reaction + (jacket - temp) / 8min}
  jacket: {initial: 295, rate: (supply - jacket) / 1min}
equations:
  reaction: frequency * exp(-activation / temp) * a
  conversion: b / (a + b)
operators:
  - {id: setpoint, op: schedule, value: 295}
  - {id: supply, op: pid, Kc: 6, Ti: 8min, lo: 280, hi: 390, bias: 295, inputs: {pv: temp, sp: setpoint}}
processes:
  recipe:
    start: 0
    locals: {began: 0}
    steps:
      - loop:
          - set: {began: time}
          - ramp: {target: setpoint, to: 350, over: 20min}
          - until: conversion >= 0.98
          - set: {setpoint: 295}
          - until: temp <= 305
          - tally: {batch: (time - began) / 1min, product: b}
          - wait: 10min
          - set: {a: charge, b: 0, temp: 295}
output: {every: 1min}
