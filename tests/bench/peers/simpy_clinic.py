"""examples/clinic.yaml in SimPy."""
import csv
import math
import random
from collections.abc import Generator
from pathlib import Path
from statistics import fmean
from typing import Any

import simpy

with open(Path(__file__).parents[3] / "examples/clinic_arrivals.csv", encoding="utf-8") as file:
    PER_MINUTE = [float(row["patients"]) / 60 for row in csv.DictReader(file)]
CARE = {"urgent": (0, 30, 15), "routine": (1, 15, 8)}


def run(days: float = 100) -> dict[str, float]:
    env = simpy.Environment()
    doctor = simpy.PriorityResource(env)
    waited: dict[str, list[float]] = {kind: [] for kind in CARE}

    def rota() -> Generator[Any, Any, None]:
        while True:
            for doctors in (2, 5, 4):
                doctor._capacity = doctors  # SimPy has no public way to change a capacity.
                for _ in range(doctors):
                    doctor._trigger_put(None)
                yield env.timeout(480)

    def door() -> Generator[Any, Any, None]:
        for hour in range(int(24 * days)):
            while (gap := random.expovariate(PER_MINUTE[hour % 24])) < 60 * (hour + 1) - env.now:
                yield env.timeout(gap)
                env.process(patient("urgent" if random.random() < 0.2 else "routine"))
            yield env.timeout(60 * (hour + 1) - env.now)

    def patient(kind: str) -> Generator[Any, Any, None]:
        priority, mean, sd = CARE[kind]
        arrived, variance = env.now, math.log1p((sd / mean) ** 2)
        with doctor.request(priority=priority) as turn:
            yield turn
            waited[kind].append(env.now - arrived)
            yield env.timeout(random.lognormvariate(math.log(mean) - variance / 2, math.sqrt(variance)))

    env.process(rota())
    env.process(door())
    env.run(1440 * days)
    return {f"minutes_waited[{kind}]": fmean(times) for kind, times in waited.items()}
