"""The examples give what theory says."""
import math
import re
import subprocess
import sys

import pytest
from conftest import ROOT


def output_of(*arguments: str) -> str:
    done = subprocess.run([sys.executable, "-W", "error::FutureWarning", *arguments], cwd=ROOT, capture_output=True,
                          encoding="utf-8", timeout=500)
    assert done.returncode == 0, done.stderr
    return done.stdout


def numbers_of(example: str, pattern: str) -> list[float]:
    found = re.search(pattern.replace("#", r"(-?[\d.]+\d|\d)"), output_of(f"examples/python/{example}.py"), re.S)
    assert found
    return [float(number) for number in found.groups()]


def test_the_fit_finds_the_true_values() -> None:
    assert numbers_of("fit", "loss #, power #") == pytest.approx([1.5, 90], rel=0.02)


def test_the_stock_policy_is_near_the_exact_optimum() -> None:
    def cost(reorder_at: int, batch: int) -> float:
        """The position is uniform over the batch, and the demand in a lead time is Poisson."""
        chances = [math.exp(-4) * math.pow(4, demand) / math.factorial(demand) for demand in range(40)]
        levels = range(reorder_at + 1, reorder_at + batch + 1)
        return (16 + sum(chance * max(level - demand, 9 * (demand - level))
                         for level in levels for demand, chance in enumerate(chances))) / batch

    reorder_at, batch, found = numbers_of("stock_policy", "reorder at #, batch #, cost #")
    least = min(cost(r, q) for r in range(1, 7) for q in range(4, 13))
    assert cost(int(reorder_at), int(batch)) == pytest.approx(least, rel=0.01)
    assert found == pytest.approx(least, rel=0.02)


def test_sobol_indices_are_those_of_a_product() -> None:
    def spread(low: float, high: float) -> float:
        """The relative variance of exp(-x), for a uniform x."""
        return (high - low) / 2 / math.tanh((high - low) / 2) - 1

    spreads = [1 / 12, spread(0.5, 2), spread(0, 0.3)]
    whole = math.prod(1 + each for each in spreads)
    exact = [index / (whole - 1) for each in spreads for index in (each, each * whole / (1 + each))]
    assert numbers_of("sobol", ".*?first order #, total #" * 3) == pytest.approx(exact, abs=0.01)


def test_the_planner_beats_a_fixed_setpoint() -> None:
    planned, fixed = numbers_of("planner", "planner #, and at a fixed setpoint #")
    assert planned < fixed
