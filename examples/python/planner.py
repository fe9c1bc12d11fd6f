"""Every four hours, tries each setpoint on forks of the running plant, and applies the cheapest.

A hot furnace burns gas, and a cool one keeps ingots waiting.
"""
from statistics import mean

import orrery

PLANT = """
duration: 3d
dt: 2 min
resources: {pit: {capacity: 4}}
operators:
  - {id: setpoint, op: schedule, value: 1200}
  - {id: gas, op: pid, Kc: 0.3, Ti: 30 min, inputs: {pv: temperature, sp: setpoint}}
  - {id: temperature, op: first_order, K: 20, tau: 1h, inputs: {u: gas}}
continuous:
  cost: {initial: 0, rate: ((gas / 60)^4 * 10 + 3 * pit.queue) / 1h}
processes:
  arrivals: {start: 0, steps: [loop: [wait: exponential(1.75h), spawn: ingot]]}
  ingot:
    locals: {core: 150}
    steps:
      - request: pit
      - work: {rates: {core: 0.3 / 1h * (temperature - core)}, until: core >= 1000}
"""


def cost_ahead(env: orrery.Environment, setpoint: float, future: int) -> float:
    """Each setpoint meets the same imagined futures, none of which is the true one."""
    trial = env.fork(key=future)
    trial["setpoint"] = setpoint
    trial.step("24h")
    return trial["cost"]


planned = orrery.start(PLANT, rows=False)
fixed = planned.fork()
while planned.time < planned.duration:
    costs = {setpoint: mean(cost_ahead(planned, setpoint, future) for future in range(8))
             for setpoint in range(1050, 1301, 50)}
    planned["setpoint"] = min(costs, key=costs.__getitem__)
    print(f"hour {planned.time / 3600:2.0f}: {planned['pit.queue']:g} waiting; setpoint {planned['setpoint']:g}")
    planned.step("4h")

fixed.run()
print(f"cost with the planner {planned['cost']:.1f}, and at a fixed setpoint {fixed['cost']:.1f}")
