"""Finds which uncertain parameter matters most to what is left in a reactor, by Sobol's indices."""
import numpy as np
import pandas as pd
from scipy.stats import qmc

import orrery

REACTOR = """
duration: 1h
parameters: {charge: 1, decay: 1, leak: 0.1}
continuous:
  left: {initial: charge, rate: -(decay + leak) * left / 1h}
"""
RANGES = {"charge": (0.5, 1.5), "decay": (0.5, 2.0), "leak": (0.0, 0.3)}
SAMPLES = 2048

# Saltelli's design has two samples, and for each parameter the first with that one column from the second.
low, high = np.transpose(list(RANGES.values()))
unit = qmc.Sobol(2 * len(RANGES), seed=1).random(SAMPLES)
a, b = (pd.DataFrame(qmc.scale(half, low, high), columns=list(RANGES)) for half in np.hsplit(unit, 2))
design = pd.concat([a, b, *(a.assign(**{name: b[name]}) for name in RANGES)])

left = orrery.run(REACTOR, sweep=design).runs["left.final"].to_numpy()
at_a, at_b, *mixed = (left - left.mean()).reshape(-1, SAMPLES)
variance = np.var([at_a, at_b])
for name, at_mixed in zip(RANGES, mixed):
    first, total = np.mean(at_b * (at_mixed - at_a)) / variance, np.mean((at_a - at_mixed) ** 2) / 2 / variance
    print(f"{name}: first order {first:.3f}, total {total:.3f}")
