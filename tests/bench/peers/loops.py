"""The `loops` workload on Numba.

usage: loops.py LOOPS LANES STEPS
Prints nanoseconds per loop, lane and step (one thread, compile time left out) and the
standard deviation of the valve across loops and lanes at the last step.
"""
import math
import sys
import time
from typing import Any

import numba
import numpy as np

A_DIST = math.exp(-1 / 600)
B_DIST = 2.0 * math.sqrt(1 - A_DIST**2)
K_VALVE, K_PROCESS, K_SENSOR = (1 - math.exp(-1 / tau) for tau in (5, 120, 3))
DELAY, SP, KC, TI, NOISE, QUANTUM = 10, 50.0, 1.5, 120.0, 0.1, 0.01


@numba.njit(fastmath=True, error_model="numpy")
def kernel(rng: Any, dist: Any, valve: Any, process: Any, sensor: Any, integral: Any, line: Any, steps: int) -> None:
    # Tiles stay in cache; noise is drawn apart so that the arithmetic vectorises.
    tile = 256
    z_dist, z_meas = np.empty(tile), np.empty(tile)
    for lo in range(0, dist.size, tile):
        hi = min(lo + tile, dist.size)
        d, v, p, s, g = dist[lo:hi], valve[lo:hi], process[lo:hi], sensor[lo:hi], integral[lo:hi]
        ring = line[:, lo:hi].copy()
        for k in range(steps):
            slot = k % DELAY
            for i in range(hi - lo):
                z_dist[i] = rng.standard_normal()
                z_meas[i] = rng.standard_normal()
            for i in range(hi - lo):
                error = SP - np.rint((s[i] + NOISE * z_meas[i]) / QUANTUM) * QUANTUM
                wanted = KC * error + g[i]
                out = min(max(wanted, 0.0), 100.0)
                delayed = ring[slot, i]
                ring[slot, i] = v[i]
                v[i] += K_VALVE * (out - v[i])
                s[i] += K_SENSOR * (p[i] - s[i])
                p[i] += K_PROCESS * (delayed + d[i] - p[i])
                d[i] = A_DIST * d[i] + B_DIST * z_dist[i]
                g[i] += (KC * error + out - wanted) / TI


def run(count: int, steps: int) -> Any:
    valve, process, sensor, integral = (np.full(count, SP) for _ in range(4))
    line = np.full((DELAY, count), SP)
    kernel(np.random.default_rng(1), np.zeros(count), valve, process, sensor, integral, line, steps)
    return valve


def main() -> None:
    loops, lanes, steps = map(int, sys.argv[1:4])
    run(loops * lanes, steps)
    begin = time.perf_counter()
    valve = run(loops * lanes, steps)
    cost = (time.perf_counter() - begin) * 1e9 / (loops * lanes * steps)
    print(f"loops numba loops={loops} lanes={lanes} ns={cost:.2f} valve_std={valve.std():.3f}")


if __name__ == "__main__":
    main()
