# Has something of everything in flight at time 10.25, when the sample snapshots are taken.
duration: 30
seed: 7
runs: 3
parameters: {gain: "uniform(1, 2)"}
variables: {target: 0, alarms: 0}
tallies: [stay]
statistics: {stay: {quantiles: [0.5, 0.9], histogram: {lo: 0, hi: 20, bins: 4}}}
output: {every: 5}
interventions:
  - {at: 5, target: target, value: 20, profile: ramp, over: 20}
  - {at: 8, target: loop.sp, value: 3, profile: ramp, over: 4}
  - {at: 15, target: loop.sp, value: 2, action: scale}
triggers:
  - {when: loop.level > 2, do: [set: {alarms: alarms + 1}]}
  - {when: target >= 12, do: [tally: {reached: time}]}
environments:
  loop:
    dt: 0.5
    operators:
      - {id: sp, op: schedule, value: 1}
      - {id: wind, op: ou, std: 0.1, tau: 3}
      - {id: reading, op: white_noise, std: 0.01, inputs: {u: level}}
      - {id: control, op: pid, Kc: 0.5, Ti: 4, period: 1, inputs: {pv: reading, sp: sp}}
      - {id: inflow, op: sum, inputs: {in0: control, in1: wind}}
      - {id: level, op: fopdt, K: gain, tau: 4, theta: 1.25, inputs: {u: inflow}}
      - {id: echo, op: delay, theta: 6, inputs: {u: sp}}
  stiff:
    continuous:
      fast: {initial: 1, rate: 1e6 * (cos(time) - fast) - sin(time)}
  dry:
    continuous:
      level: {initial: 1, rate: -sqrt(level)}
  spring:
    solver: {method: msadams, rtol: 1e-10, atol: 1e-12}
    continuous:
      x: {initial: 0, rate: v}
      v: {initial: 1, rate: -x}
  shop:
    resources:
      lathe: {capacity: 1}
      desk: {capacity: 1, schedule: [[12, 2]]}
    stores: {rack: {capacity: 2}}
    processes:
      victim: {start: 0, steps: [request: lathe, wait: 10, tally: {victim_done: time}]}
      urgent: {start: 8, steps: [request: {resource: lathe, priority: 1, preempt: true}, wait: 4]}
      patient: {start: 1, steps: [request: lathe, tally: {served: time}]}
      hasty: {start: 2, steps: [request: {resource: lathe, timeout: 11, else: [tally: {left: time}]}]}
      mended: {start: 0, steps: [wait: 12, tally: {mended_done: time}], on_interrupt: [wait: 3]}
      fault: {start: 9, steps: [interrupt: mended]}
      maker: {start: [1, 2, 3], steps: [put: {store: rack, value: time}]}
      buyer:
        start: 20
        locals: {item: 0}
        steps: [loop: [get: {store: rack, into: item}, tally: {bought: item}]]
      ingot:
        start: 0
        locals: {heat: 0}
        steps: [work: {rates: {heat: (2 - heat) / 20}, until: heat >= 1}, tally: {hot: time}]
      watcher: {start: 0, steps: [until: loop.echo >= 3, tally: {heard: time}]}
      door: {start: 0, steps: [loop: [wait: exponential(1), spawn: customer]]}
      customer:
        locals: {arrived: time}
        steps: [request: desk, wait: "uniform(0.5, 2)", tally: {stay: time - arrived}]
  yard:
    continuous:
      pool: {initial: 1, rate: 0}
      basin: {initial: 0, rate: "if(time < 16, 1, 0) + max(pool - 100, 0)"}
    equations: {both: pool + basin}
    resources: {crane: {capacity: 2}, berth: {capacity: 1}}
    stores: {crates: {fields: [weight, grade], order: priority}}
    tanks: {silo: {capacity: 10, initial: 2}}
    events: [bell]
    rendezvous: [gate]
    triggers: [{when: basin > 13, do: [signal: bell, tally: {rang: time}]}]
    processes:
      pump:
        start: 0
        locals: {moved: 0}
        steps: [work: {rates: {moved: 1, pool: 1, basin: 0}, until: moved >= 12}, tally: {pumped: time}]
      dryer:
        start: 0
        locals: {wet: 12}
        steps: [work: {rates: {wet: -1}, until: wet <= 0}, tally: {dried: time}]
        on_interrupt: [until: basin >= 11]
      storm: {start: [9, 10], steps: [interrupt: dryer]}
      sleeper: {start: 0, steps: [until: {condition: pool > 5, timeout: 25}, tally: {woke: time}]}
      keeper: {start: 2, steps: [suspend: sleeper, wait: 17, resume: sleeper]}
      packer: {start: [1, 2, 21], steps: [put: {store: crates, value: {weight: time}, priority: time}]}
      picker: {start: 0, steps: [get: {store: crates, where: item.weight > target + 3}, tally: {picked: time}]}
      miller: {start: 0, steps: [get: {tank: silo, amount: 5}, tally: {milled: time}]}
      carter: {start: 0, steps: [wait: {event: bell}, put: {tank: silo, amount: 4}, visit: gate]}
      porter: {start: 0, steps: [request: berth, host: gate]}
      ship: {start: 1, steps: [request: {all: [crane, berth]}, tally: {docked: time}]}
      clerk: {start: 1, steps: [wait: {process: ship}, tally: {filed: time}]}
