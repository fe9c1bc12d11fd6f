# The process library, process@1. `orrery describe NAME` prints one template with the comment above it.
templates:

  # What every sensor shares: lag, bias, noise, clip to span, quantise, sample and hold, delay, gate.
  # Noise and quantum are percentages of the span.
  instrument:
    options: {span: [0, 100], unit: ""}
    parameters:
      every: 0
      lag: 0
      noise: 0
      quantum: 0
      delay: 0
      lo: ${span.0}
      hi: ${span.1}
      percent: (hi - lo) / 100
    ports: {u: 0, installed: 1}
    operators:
      - {id: lagged, op: lag, tau: lag, inputs: {u: u}}
      - {id: bias, op: bias, offset: 0, inputs: {u: lagged}}
      - {id: noisy, op: white_noise, std: noise * percent, inputs: {u: bias}}
      - {id: clipped, op: clip, lo: lo, hi: hi, inputs: {u: noisy}}
      - {id: quantized, op: quantize, step: quantum * percent, inputs: {u: clipped}}
      - {id: reported, op: delay, theta: delay, inputs: {u: quantized}}
      - {id: out, op: gate, inputs: {u: reported, open: installed}}
    parts:
      - when: abs(every / (${dt}) - round(every / (${dt}))) < 1e-9
        adds: # nothing is worked out between samples
          operators:
            - {id: bias, period: every}
            - {id: noisy, period: every}
            - {id: clipped, period: every}
            - {id: quantized, period: every}
        otherwise_if_drawn: true
        otherwise: # the first step at or after each due time takes the sample
          operators:
            - id: sampled
              op: lag
              same_step: true
              tau: if(floor(time / every + 1e-9) == floor((time - (${dt})) / every + 1e-9), inf, 0)
              inputs: {u: quantized}
            - {id: reported, inputs: {u: sampled}}
    variables: {_goal: 0, _due: 0} # of the offset's ramp, so that faults which overlap add up
    public: []
    exports:
      ${id}: {from: out, role: measured, unit: "${unit}"}
    fault_kinds:
      sensor_bias:
        note: the offset grows by magnitude % of the span, at once
        locals: {magnitude: 2, over: 0}
        steps: &shift
          - heading: {target: bias.offset, goal: _goal, arrival: _due}
          - set: {_goal: _goal + magnitude * percent, _due: "max(_due, time + over)"}
          - {if: over <= 0, then: [set: {bias.offset: bias.offset + magnitude * percent}]}
          - {if: time < _due, then: [ramp: {target: bias.offset, to: _goal, over: _due - time}]}
      sensor_drift:
        note: the offset grows by magnitude % of the span, gradually
        locals: {magnitude: 2, over: 1d}
        steps: *shift
      sensor_noise:
        note: the noise is multiplied by magnitude
        locals: {magnitude: 5, over: 0}
        adds: &noise_ramp {variables: {_noise_goal: 0, _noise_due: 0}}
        steps:
          - heading: {target: noisy.std, goal: _noise_goal, arrival: _noise_due}
          - set: {_noise_goal: _noise_goal * magnitude, _noise_due: "max(_noise_due, time + over)"}
          - {if: over <= 0, then: [set: {noisy.std: noisy.std * magnitude}]}
          - {if: time < _noise_due, then: [ramp: {target: noisy.std, to: _noise_goal, over: _noise_due - time}]}
    task_kinds:
      calibrate:
        note: zeroes the offset and the drift
        steps: [set: {bias.offset: 0}]
      replace_sensor:
        note: zeroes the offset and the drift, and restores the noise
        adds: *noise_ramp
        steps:
          - &renew {set: {bias.offset: 0, noisy.std: noise * percent}}
      remove_sensor:
        note: the reading is missing until install_sensor, or for the duration
        locals: {duration: inf, _end: 0}
        adds: {variables: {_back: -inf}} # when the last of the removals that overlap ends
        steps:
          - if: duration < inf
            then:
              - set: {installed.force: 0, _end: time + duration, _back: "max(_back, _end)"}
              - wait: duration
              - {if: _end >= _back, then: [set: {installed.force: nan}]}
            else: [set: {installed: 0}]
      install_sensor:
        note: the reading comes back, from a new sensor
        adds: {variables: {_back: -inf, _noise_goal: 0, _noise_due: 0}}
        steps:
          - {if: time < _back, then: [set: {installed.force: nan}]}
          - set: {installed: 1, _back: -inf}
          - *renew
    degradation_kinds:
      sensor_drift:
        note: the reading drifts by rate % of the span a day
        parameters: {rate: , max: inf}
        adds:
          operators:
            - {id: drift, op: ageing, rate: sensor_drift.rate / 1d, lo: -sensor_drift.max, hi: sensor_drift.max}
            - {id: drifted, op: sum, weights: [1, percent], inputs: {in0: lagged, in1: drift}}
            - {id: bias, inputs: {u: drifted}}
          labels: {drift: {role: degradation, unit: "%"}}
        reset_by: [calibrate, replace_sensor, install_sensor]
        reset: [set: {drift.reset: drift.reset + 1}]

  # A sensor with a lag of 20 s.
  thermocouple:
    extends: instrument
    parameters: {lag: 20s, noise: 0.05, quantum: 0.01}

  # A sensor with a lag of 1 s.
  magnetic_flowmeter:
    extends: instrument
    parameters: {lag: 1s, noise: 0.5, quantum: 0.05}

  # A sensor with a lag of 2 s.
  radar_level:
    extends: instrument
    parameters: {lag: 2s, noise: 0.2, quantum: 0.1}

  # A sensor that samples every 10 min and reports 5 min later.
  online_analyzer:
    extends: instrument
    parameters: {lag: 1min, noise: 1, quantum: 0.1, every: 10min, delay: 5min}

  # A sensor that samples every 4 h and reports 1 h later.
  lab:
    extends: instrument
    parameters: {noise: 2, quantum: 0.5, every: 4h, delay: 1h}
    operators:
      - {id: lagged, same_step: true}

  # What every loop shares: pid, stiction, saturation, then the plant from `valve` to `cv`, then the sensor.
  # A template that extends it supplies that plant, and the simc_Kc and simc_Ti that suit it.
  control_loop:
    options:
      letters: X
      reading_tag: ${letters}T-${number}
      valve_tag: ${letters}V-${number}
      sensor: thermocouple
      span: [0, 100]
      unit: ""
      tuning: manual
      scan: 0
      direct: false
      may_saturate: false
      simc_fallback: true
    choices: {tuning: [manual, simc]}
    parameters: {Kc: 1, Ti: inf, Td: 0, fs: 0, fd: 0, detune: 1, step: "max(${dt}, ${scan})"}
    ports: {sp: 50, mode: AUTO, man_out: nan, rsp: "${sp}"}
    operators:
      - id: pid
        op: pid
        Kc: Kc
        Ti: Ti
        Td: Td
        scan: ${scan}
        direct: ${direct}
        may_saturate: ${may_saturate}
        inputs: {pv: sensor, sp: sp, rsp: rsp, mode: mode, man_out: man_out}
      - {id: stiction, op: stiction, fs: fs, fd: fd, free_start: true, inputs: {u: pid}}
      - {id: valve, op: saturation, lo: 0, hi: 100, inputs: {u: stiction}}
    units:
      - {id: sensor, template: "${sensor}", span: "${span}", inputs: {u: cv}}
    delegate: sensor
    aliases: {out: pid}
    parts:
      - when: {tuning: simc}
        adds: {parameters: {Kc: simc_Kc, Ti: simc_Ti}}
      - when: {tuning: simc, simc_fallback: [true, yes]}
        adds:
          parameters: {simc_lag: 0, simc_late: 0, simc_unstable: 0}
          parts:
            - when: {sensor: [instrument, thermocouple, magnetic_flowmeter, radar_level, online_analyzer, lab]}
              adds: {parameters: {simc_lag: sensor.lag, simc_late: sensor.delay + sensor.every / 2}}
          notices:
            - when: simc_unstable and (Kc == simc_Kc or Ti == simc_Ti)
              text: plain SIMC would be unstable with this step and sensor, so their delay was added to theta
              shows: {tuned.Kc: Kc, tuned.Ti: Ti}
    public: [sp, mode, man_out, rsp, out, pid, cv, wear]
    exports:
      ${reading_tag}: {from: sensor, role: measured, unit: "${unit}", loop: "${path}", inner: [bias.offset, drift]}
      ${reading_tag}.installed: {from: sensor.installed, hidden: true}
      ${valve_tag}: {from: valve, role: valve, unit: "%", loop: "${path}"}
    labels:
      sp: {role: setpoint, unit: "${unit}", loop: "${path}"}
      rsp: {role: setpoint, unit: "${unit}", loop: "${path}"}
      mode: {role: mode, loop: "${path}"}
      man_out: {role: manual_output, unit: "%", loop: "${path}"}
      pid: {role: controller_output, unit: "%", loop: "${path}"}
      out: {role: controller_output, unit: "%", loop: "${path}"}
      cv: {role: "true", unit: "${unit}", loop: "${path}"}
    fault_kinds:
      valve_stiction:
        note: fs goes to magnitude, and fd to half of it
        locals: {magnitude: 3, over: 12h}
        steps:
          - if: stiction.fs < inf
            then:
              - ramp: {target: stiction.fs, to: magnitude, over: over}
              - ramp: {target: stiction.fd, to: magnitude / 2, over: over}
      valve_stuck:
        note: the valve no longer moves
        steps: [set: {stiction.fs: inf}]
    task_kinds:
      replace_valve:
        note: ends the wear, restores fs and fd, and frees the valve
        steps: [set: {stiction.fs: fs, stiction.fd: fd, stiction.reset: stiction.reset + 1}]
      stop:
        note: MAN at 0 for the duration, then the mode that it had or was given meanwhile
        locals: {duration: }
        adds: {variables: {_stops: 0}}
        steps:
          - set: {_stops: _stops + 1, mode.force: MAN, man_out.force: 0}
          - wait: duration
          - set: {_stops: _stops - 1}
          - if: _stops == 0
            then: [set: {mode.force: nan, man_out.force: nan}]
    degradation_kinds:
      valve_wear:
        note: fs grows by rate a day, and fd by half of that
        parameters: {rate: , max: 10}
        adds:
          operators:
            - {id: wear, op: ageing, rate: valve_wear.rate / 1d, lo: 0, hi: valve_wear.max}
            - {id: stiction, wear: wear}
          labels: {wear: {role: degradation, unit: "%"}}
        reset_by: replace_valve
        reset: [set: {wear.reset: wear.reset + 1}]

  # What the loops share whose plant is a lag with a dead time.
  # Where the sampled loop would have no phase margin under plain simc, the step and the sensor count as dead time.
  lag_loop:
    extends: control_loop
    parameters:
      K: 1
      tau: 1
      theta: 0
      simc_theta: theta
      simc_time: detune * max(simc_theta, tau / 4) + simc_theta
      simc_Kc: tau / (K * simc_time)
      simc_Ti: min(tau, 4 * simc_time)
    parts:
      - when: {direct: true}
        adds: {parameters: {simc_Kc: tau / (abs(K) * simc_time)}}
      # With z = exp(iw), the loop is g (z - 1 + r) / (z - 1) * ((1 - m) z + m - a) / (z - a) * (1 - c) / (z - c) times
      # whole steps of delay. Its gain is 1 at the root of a cubic in s = |z - 1|^2, which is found by iteration.
      - when: {tuning: simc, simc_fallback: [true, yes]}
        adds:
          parameters:
            simc.g: tau / (detune * max(theta, tau / 4) + theta)
            simc.r: step / min(tau, 4 * tau / simc.g)
            simc.a: exp(-step / tau)
            simc.n: floor(theta / step + 1e-9)
            simc.m: exp((theta - (simc.n + 1) * step) / tau)
            simc.c: exp(-(${dt}) / simc_lag)
            simc.A: simc.a / (1 - simc.a)^2
            simc.B: simc.c / (1 - simc.c)^2 * ((${dt}) / step)^2
            simc.zero: simc.g^2 * (1 - simc.m) * (simc.m - simc.a) / (1 - simc.a)^2
            simc.q: simc.A + simc.B + (1 - simc.r) * simc.zero
            simc.p: 1 - simc.g^2 * (1 - simc.r) + simc.r^2 * simc.zero
            simc.k: 4 * (simc.g * simc.r)^2
            simc.s1: simc.k / 2 / (simc.p + sqrt(max(0, simc.p^2 + simc.k * simc.q)))
            simc.s2: simc.k / 2 / (simc.p + sqrt(max(0, simc.p^2 + simc.k * (simc.q + simc.A * simc.B * simc.s1))))
            simc.s3: simc.k / 2 / (simc.p + sqrt(max(0, simc.p^2 + simc.k * (simc.q + simc.A * simc.B * simc.s2))))
            simc.s4: simc.k / 2 / (simc.p + sqrt(max(0, simc.p^2 + simc.k * (simc.q + simc.A * simc.B * simc.s3))))
            simc.w: acos(clip(1 - (simc.s4 + (simc.s3 - simc.s4) / 4) / 2, -1, 1))
            simc.margin: >-
              (pi - simc.w) / 2 + atan2(sin(simc.w), cos(simc.w) - 1 + simc.r)
              + atan2((1 - simc.m) * sin(simc.w), (1 - simc.m) * cos(simc.w) + simc.m - simc.a)
              - atan2(sin(simc.w), cos(simc.w) - simc.a) - simc.w * (simc.n + 1 + simc_late / step)
              - atan2(sin(simc.w * (${dt}) / step), cos(simc.w * (${dt}) / step) - simc.c)
            simc_unstable: simc.margin <= 0
            simc_theta: if(simc_unstable, theta + step + max(step, simc_lag + simc_late), theta)
    aliases: {drive: valve}
    operators:
      - {id: plant, op: fopdt, K: K, tau: tau, theta: theta, inputs: {u: drive}}

  # A flow through a valve, disturbed by the pressure.
  flow_loop:
    extends: lag_loop
    options: {letters: F, sensor: magnetic_flowmeter, unit: m3/h}
    parameters:
      Kc: 0.8
      Ti: if(step > 5s, 2 * step, 5s) # at a longer step, 5 s would make the loop unstable
      K: 1
      tau: 5s
      theta: 1s
      Kp: 5
    ports: {pressure: 0}
    public: [pressure]
    labels: {pressure: {role: disturbance}}
    operators:
      - {id: cv, op: sum, weights: [1, Kp], inputs: {in0: plant, in1: pressure}}

  # The level of a tank, in % of its height, held by its outflow. Flows are per hour.
  level_loop:
    extends: control_loop
    options: {letters: L, sensor: radar_level, unit: "%", direct: true}
    parameters:
      Kc: 1.4
      Ti: 1200s
      Kv: 0.5
      tau_v: 2s
      area: 2
      height: 3
      k: 100 / (3600 * area * height)
      simc_added: 0
      simc_Kc: 1 / (Kv * k * (300s * detune + simc_added))
      simc_Ti: 4 * (300s * detune + simc_added)
    parts:
      # As for lag_loop, with the loop g (z - 1 + r) / (z - 1)^2 and the phase of its two lags.
      - when: {tuning: simc, simc_fallback: [true, yes]}
        adds:
          parameters:
            simc.g: step / (300s * detune)
            simc.r: simc.g / 4
            simc.p: simc.g^2 * (1 - simc.r) / 2
            simc.w: acos(clip(1 - (simc.p + hypot(simc.p, simc.g * simc.r)) / 2, -1, 1))
            simc.v: simc.w * (${dt}) / step
            simc.margin: >-
              atan2(sin(simc.w), cos(simc.w) - 1 + simc.r) - simc.w * (1 + simc_late / step)
              - atan2(sin(simc.v), cos(simc.v) - exp(-(${dt}) / tau_v))
              - atan2(sin(simc.v), cos(simc.v) - exp(-(${dt}) / simc_lag))
            simc_unstable: simc.margin <= 0
            simc_added: if(simc_unstable, 2 * (3 * step + tau_v + simc_lag + simc_late), 0)
    ports: {inflow: 20}
    operators:
      - {id: outflow, op: first_order, K: Kv, tau: tau_v, inputs: {u: valve}}
      - {id: net, op: sum, weights: [1, -1], inputs: {in0: inflow, in1: outflow}}
      - {id: plant, op: integrator, k: k, lo: 0, hi: 100, initial: "${sp}", inputs: {u: net}}
    aliases: {cv: plant}
    public: [inflow, outflow]
    labels: {inflow: {role: disturbance, unit: m3/h}, outflow: {role: "true", unit: m3/h}}

  # What the heating loops share: a surface that can foul.
  heating_loop:
    extends: lag_loop
    options: {letters: T, sensor: thermocouple, span: [0, 200], unit: °C}
    public: [fouled]
    fault_kinds:
      fouling:
        note: the plant's gain is multiplied by magnitude
        locals: {magnitude: 0.7, over: 2d}
        adds: {variables: {_goal: 0, _due: 0}} # of the gain's ramp, so that faults which overlap compound
        steps:
          - heading: {target: plant.K, goal: _goal, arrival: _due}
          - set: {_goal: _goal * magnitude, _due: "max(_due, time + over)"}
          - {if: over <= 0, then: [set: {plant.K: plant.K * magnitude}]}
          - {if: time < _due, then: [ramp: {target: plant.K, to: _goal, over: _due - time}]}
    task_kinds:
      clean:
        note: ends the fouling that came with age
        steps: []
    degradation_kinds:
      fouling:
        note: the lost share of the gain grows by rate * T / t_ref a day
        parameters: {rate: , max: 0.8, t_ref: 80}
        adds:
          operators:
            - id: fouled
              op: ageing
              rate: fouling.rate / (1d * fouling.t_ref)
              lo: 0
              hi: fouling.max
              inputs: {u: cv}
            - {id: fouled_drive, op: expression, value: valve * (1 - fouled)}
          aliases: {drive: fouled_drive, fouling: fouled}
          labels: {fouled: {role: degradation}}
        reset_by: clean
        reset: [set: {fouled.reset: fouled.reset + 1}]

  # A heated vessel, disturbed by the temperature of its feed.
  temperature_loop:
    extends: heating_loop
    parameters: {Kc: 4, Ti: 600s, K: 0.8, tau: 600s, theta: 60s, base: 10, Kd: 0.5, tau_d: 900s}
    ports: {sp: 80, feed_temp: 25}
    public: [feed_temp]
    labels: {feed_temp: {role: disturbance, unit: "${unit}"}}
    operators:
      - {id: disturbance, op: first_order, K: Kd, tau: tau_d, inputs: {u: feed_temp}}
      - {id: cv, op: sum, bias: base, inputs: {in0: plant, in1: disturbance}}

  # A heater whose gain falls as the flow rises. Below 5 % of F_nom, the gain stays as it is there.
  heat_exchanger:
    extends: heating_loop
    parameters: {Kc: 4, Ti: 300s, K: 0.6, tau: 300s, theta: 30s, F_nom: 20, tau_in: 300s}
    ports: {sp: 70, flow: 20, inlet_temp: 25}
    public: [flow, inlet_temp]
    labels: {flow: {role: disturbance, unit: m3/h}, inlet_temp: {role: disturbance, unit: "${unit}"}}
    operators:
      - {id: plant, op: schedule, value: K}
      - id: heating
        op: fopdt
        K: plant * F_nom / max(flow, F_nom / 20)
        tau: tau
        theta: theta
        inputs: {u: drive}
      - {id: disturbance, op: first_order, tau: tau_in, inputs: {u: inlet_temp}}
      - {id: cv, op: sum, inputs: {in0: heating, in1: disturbance}}
    aliases: {plant.K: plant.value, plant.tau: heating.tau, plant.theta: heating.theta}

  # Two streams blended, then a pipe in plug flow, then an analyser. Flows are per hour.
  mixer:
    options:
      analyzer: true
      analyzer_tag: AT-${number}
      sensor: online_analyzer
      span: [0, 10]
      max_transit: inf
    choices: {analyzer: [true, false, yes, no]}
    parameters: {volume: 2}
    ports: {flow_a: 10, flow_b: 10, prop_a: 1, prop_b: 3}
    operators:
      - {id: flow, op: sum, inputs: {in0: flow_a, in1: flow_b}}
      - {id: mix, op: weighted_mean, n: 2, inputs: {x0: prop_a, w0: flow_a, x1: prop_b, w1: flow_b}}
      - id: out
        op: variable_delay
        capacity: volume * 1h
        max_delay: ${max_transit}
        inputs: {u: mix, rate: flow}
    public: [flow_a, flow_b, prop_a, prop_b, flow, mix, out]
    labels:
      flow_a: {role: disturbance, unit: m3/h}
      flow_b: {role: disturbance, unit: m3/h}
      prop_a: {role: disturbance}
      prop_b: {role: disturbance}
      flow: {role: "true", unit: m3/h}
      mix: {role: "true"}
      out: {role: "true"}
    parts:
      - when: {analyzer: [true, yes]}
        adds:
          units:
            - {id: sensor, template: "${sensor}", span: "${span}", inputs: {u: out}}
          delegate: sensor
          exports:
            ${analyzer_tag}: {from: sensor, role: measured, inner: [bias.offset, drift]}
            ${analyzer_tag}.installed: {from: sensor.installed, hidden: true}

  # A temperature loop whose product has a quality that a lab measures. Flows are per hour.
  reactor:
    extends: temperature_loop
    options: {lab_tag: "AT-${number}", lab_span: [0, 10], max_residence: inf}
    parameters:
      q_ref: 2
      E_R: 5000
      t_ref: 80
      b: 1
      volume: 5
      tau_mix: 600s
      F_nom: 10
      lab_period: 4h
      lab_delay: 1h
      lab_noise: 2
    ports: {ratio: 1, flow: 10}
    operators:
      - {id: activity, op: constant, value: 1}
      - {id: speed, op: expression, value: exp(-E_R * (1 / (cv + 273.15) - 1 / (t_ref + 273.15)))}
      - {id: q_inst, op: expression, value: "q_ref * speed * max(ratio, 0)^b * activity"}
      - id: q_reactor
        op: variable_delay
        capacity: volume * 1h
        max_delay: ${max_residence}
        inputs: {u: q_inst, rate: flow}
      - {id: q_product, op: lag, tau: "tau_mix * F_nom / max(flow, 0)", inputs: {u: q_reactor}}
    units:
      - id: lab
        template: lab
        span: ${lab_span}
        every: lab_period
        delay: lab_delay
        noise: lab_noise
        inputs: {u: q_product}
    exports:
      ${lab_tag}: {from: lab, role: measured, inner: [bias.offset, drift]}
      ${lab_tag}.installed: {from: lab.installed, hidden: true}
    public: [ratio, flow, q_inst, q_reactor, q_product, activity]
    labels:
      ratio: {role: disturbance}
      flow: {role: disturbance, unit: m3/h}
      q_inst: {role: "true"}
      q_reactor: {role: "true"}
      q_product: {role: "true"}
      activity: {role: degradation}
    task_kinds:
      replace_catalyst:
        note: restores the activity
        steps: []
    degradation_kinds:
      catalyst_decay:
        note: the activity falls by rate a day at t_ref, and faster as the reaction does when hotter
        parameters: {rate: , max: 0.9, t_ref: t_ref}
        adds:
          operators:
            - id: decay
              op: ageing
              rate: catalyst_decay.rate / 1d * exp(E_R * (1 / (catalyst_decay.t_ref + 273.15) - 1 / (t_ref + 273.15)))
              lo: 0
              hi: catalyst_decay.max
              inputs: {u: speed}
            - {id: activity, op: sum, weights: [-1], bias: 1, inputs: {in0: decay}}
        reset_by: replace_catalyst
        reset: [set: {decay.reset: decay.reset + 1}]
