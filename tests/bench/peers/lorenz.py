"""The `lorenz` workload on heyoka's Taylor integrator.

usage: lorenz.py ERROR
Raises the order until the error at the end is at most ERROR, or as small as it will go. Prints nanoseconds per solve
(compile time left out) and that error, which is measured as in smooth_problems.h.
"""
import math
import sys
import timeit
from typing import Any

import heyoka
import numpy as np

REFERENCE = np.array([-4.9026875411346457, -3.7438729218029196, 24.690858102790555])
x, y, z = heyoka.make_vars("x", "y", "z")
SYSTEM = [(x, 10 * (y - x)), (y, x * (28 - z) - y), (z, x * y - 8 / 3 * z)]


def solve(solver: Any) -> None:
    solver.time = 0.0
    solver.state[:] = 1.0
    solver.propagate_until(10.0)


tries: list[tuple[float, Any]] = []
for order in range(8, 21):
    tried = heyoka.taylor_adaptive(SYSTEM, np.ones(3), tol=math.exp(3 - 2 * order), fast_math=True)
    solve(tried)
    tries.append((np.abs(tried.state - REFERENCE).max() / REFERENCE.max(), tried))
    if tries[-1][0] <= float(sys.argv[1]):
        break
error, best = min(tries, key=lambda found: found[0])
seconds = min(timeit.repeat(lambda: solve(best), number=1, repeat=2000))
print(f"ns={seconds * 1e9:.0f} order={best.order} error={error:.2e}")
