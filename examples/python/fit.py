"""Fits a heated tank's loss and power to noisy measurements of its temperature."""
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import least_squares

import orrery

TANK = """
duration: 2h
output: {every: 2 min}
parameters: {loss: 1, power: 50}
continuous:
  temperature: {initial: 20, rate: (power - loss * (temperature - 20)) / 1h}
"""

# These stand in for a plant's data, and come from a loss of 1.5 and a power of 90.
hours = np.arange(60) / 30
measured = 20 + 90 / 1.5 * (1 - np.exp(-1.5 * hours)) + np.random.default_rng(1).normal(0, 0.5, hours.size)


def misfit(guess: Sequence[float]) -> Any:
    result = orrery.run(TANK, set={"loss": guess[0], "power": guess[1]})
    return result.series["temperature"] - measured


# The differences must be well above the solver's tolerance.
fit = least_squares(misfit, [1, 50], diff_step=1e-3)
print(f"loss {fit.x[0]:.3f}, power {fit.x[1]:.2f}")
