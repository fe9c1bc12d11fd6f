"""examples/stock_policy.yaml in SimPy."""
import random
from collections.abc import Generator
from typing import Any

import simpy


def run(days: float = 3650, s: int = 20, S: int = 60) -> dict[str, float]:
    env = simpy.Environment()
    stock, cost, since = S, 0.0, 0.0

    def move(amount: int) -> None:
        nonlocal stock, cost, since
        cost += (0.5 * stock if stock > 0 else -5 * stock) * (env.now - since)
        stock, since = stock + amount, env.now

    def customers() -> Generator[Any, Any, None]:
        nonlocal cost
        position = S
        while True:
            yield env.timeout(random.expovariate(10))
            move(-1)
            position -= 1
            if position <= s:
                env.process(delivery(S - position))
                position, cost = S, cost + 32

    def delivery(amount: int) -> Generator[Any, Any, None]:
        yield env.timeout(2)
        move(amount)

    env.process(customers())
    env.run(days)
    move(0)
    return {"daily_cost": cost / days}
