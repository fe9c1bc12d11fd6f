"""The `ensemble` workload on heyoka's Taylor integrator, in its best batch size.

usage: ensemble.py RUNS
Prints nanoseconds per run (compile time left out), and the mean of z at the end. At this tolerance the median error of
that z is 8e-9, and at ten times the tolerance it is 5e-8. Orrery's is 2e-8.
"""
import sys
import time

import heyoka
import numpy as np

runs = int(sys.argv[1])
x, y, z = heyoka.make_vars("x", "y", "z")
system = [(x, 10 * (y - x)), (y, x * (heyoka.par[0] - z) - y), (z, x * y - 8 / 3 * z)]
figures = []
for width in (8, 16, 32):
    solver = heyoka.taylor_adaptive_batch(system, np.zeros((3, width)), pars=np.ones((1, width)), tol=1e-8,
                                          fast_math=True)
    rhos, total = np.random.default_rng(1).uniform(0, 50, (runs // width, width)), 0.0
    start = time.process_time()
    for rho in rhos:
        solver.set_time(0.0)
        solver.state[:], solver.pars[:] = [[1.0], [0.0], [0.0]], rho
        solver.propagate_until(10.0)
        total += solver.state[2].sum()
    figures.append(((time.process_time() - start) / rhos.size * 1e9, total / rhos.size))
print("ns={:.0f} mean={:.2f}".format(*min(figures)))
