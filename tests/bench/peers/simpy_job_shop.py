"""examples/job_shop.yaml in SimPy."""
import csv
import random
from collections.abc import Generator
from pathlib import Path
from statistics import fmean
from typing import Any

import simpy

ROUTES: dict[str, list[tuple[str, float]]] = {}
with open(Path(__file__).parents[3] / "examples/job_shop_routes.csv", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        ROUTES.setdefault(row["job"], []).append((row["station"], float(row["minutes"])))


def run(days: float = 200, rule: str = "shortest") -> dict[str, float]:
    env = simpy.Environment()
    machine = {station: simpy.PriorityResource(env) for station in ("lathe", "mill", "drill")}
    tooled_for = dict.fromkeys(machine, "gear")
    life = {station: random.expovariate(1 / 480) for station in machine}
    hours: dict[str, list[float]] = {kind: [] for kind in ROUTES}
    late = []

    def door() -> Generator[Any, Any, None]:
        while True:
            yield env.timeout(random.expovariate(1 / 40))
            env.process(order(random.choices(list(ROUTES), (3, 5, 2))[0]))

    def order(kind: str) -> Generator[Any, Any, None]:
        released, due = env.now, env.now + random.uniform(120, 480)
        for at, minutes in ROUTES[kind]:
            work = random.gammavariate(2, minutes / 2)
            priority: Any = work if rule == "shortest" else due if rule == "earliest_due" else 0
            with machine[at].request(priority=priority) as turn:
                yield turn
                work += 5 * (tooled_for[at] != kind)
                tooled_for[at] = kind
                while life[at] < work:
                    work -= life[at]
                    yield env.timeout(life[at] + random.expovariate(1 / 30))
                    life[at] = random.expovariate(1 / 480)
                life[at] -= work
                yield env.timeout(work)
        hours[kind].append((env.now - released) / 60)
        late.append(env.now > due)

    env.process(door())
    env.run(1440 * days)
    return {"late": fmean(late), **{f"hours_in_shop[{kind}]": fmean(times) for kind, times in hours.items()}}
