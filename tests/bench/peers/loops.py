"""The workloads `loops`, `loops_tuned` and `loops_recorded` on Numba.

usage: loops.py WORKLOAD LOOPS LANES STEPS
Prints nanoseconds per loop, lane and step (one thread, compile time left out) and the
standard deviation of the valve across loops and lanes at the last step.
"""
import math
import sys
import time
from typing import Any

import numba
import numpy as np

WORKLOAD, LOOPS, LANES, STEPS = sys.argv[1], *map(int, sys.argv[2:5])
# Numba takes these as constants, so each workload has only its own arithmetic.
TUNED, RECORDED = WORKLOAD == "loops_tuned", WORKLOAD == "loops_recorded"
DELAY, SP, NOISE, QUANTUM, COUPLING, SIGNALS = 10, 50.0, 0.1, 0.01, 0.01, 9
TILE = LOOPS * min(LANES, max(1, (64 if RECORDED else 256) // LOOPS))  # whole lanes, which stay in cache


def coefficients(loop: int) -> tuple[float, ...]:
    scale = 1 + loop / 100
    valve, process, sensor, upset = (math.exp(-1 / (tau * scale)) for tau in (5, 120, 3, 600))
    return 1.5 / scale, 1 / (120 * scale), 1 - valve, 1 - process, 1 - sensor, upset, 2 * math.sqrt(1 - upset**2)


COMMON = coefficients(0)
OWN = np.array([coefficients(i % LOOPS) for i in range(TILE)]).T.copy()
FELT = np.array([COUPLING * (i % LOOPS > 0) for i in range(TILE)])


@numba.njit(fastmath=True, error_model="numpy")
def run_tile(rng: Any, count: int, steps: int) -> Any:
    d, g, ring = np.zeros(TILE), np.full(TILE, SP), np.full((DELAY, TILE), SP)
    v, p, s = np.full(TILE, SP), np.full(TILE, SP), np.full(TILE, SP)
    z_dist, z_meas, felt, signals = np.empty(TILE), np.empty(TILE), np.zeros(TILE), np.zeros(SIGNALS * TILE)
    sums, squares = np.zeros_like(signals), np.zeros_like(signals)
    least, most = np.full_like(signals, 1e300), np.full_like(signals, -1e300)
    for k in range(steps):
        slot = k % DELAY
        # Noise is drawn apart so that the arithmetic vectorises.
        for i in range(count):
            z_dist[i] = rng.standard_normal()
            z_meas[i] = rng.standard_normal()
        if RECORDED:
            for i in range(count - 1):
                felt[i + 1] = FELT[i + 1] * d[i]
        for i in range(count):
            kc, reset, k_valve, k_process, k_sensor, a_dist, b_dist = (
                (OWN[0, i], OWN[1, i], OWN[2, i], OWN[3, i], OWN[4, i], OWN[5, i], OWN[6, i]) if TUNED else COMMON)
            noisy = s[i] + NOISE * z_meas[i]
            reading = np.rint(noisy / QUANTUM) * QUANTUM
            wanted = kc * (SP - reading) + g[i]
            out = min(max(wanted, 0.0), 100.0)
            delayed = ring[slot, i]
            load = delayed + d[i] + felt[i] if RECORDED else delayed + d[i]
            if RECORDED:
                signals[i], signals[TILE + i], signals[2 * TILE + i] = out, v[i], delayed
                signals[3 * TILE + i], signals[4 * TILE + i], signals[5 * TILE + i] = d[i], load, p[i]
                signals[6 * TILE + i], signals[7 * TILE + i], signals[8 * TILE + i] = s[i], noisy, reading
            ring[slot, i] = v[i]
            v[i] += k_valve * (out - v[i])
            s[i] += k_sensor * (p[i] - s[i])
            p[i] += k_process * (load - p[i])
            d[i] = a_dist * d[i] + b_dist * z_dist[i]
            g[i] += (kc * (SP - reading) + out - wanted) * reset
        if RECORDED:
            for i in range(SIGNALS * TILE):
                value = signals[i]
                sums[i] += value
                squares[i] += value * value
                least[i], most[i] = min(least[i], value), max(most[i], value)
    return v[:count], sums, squares, least, most


def run(steps: int) -> Any:
    rng, count = np.random.default_rng(1), LOOPS * LANES
    return np.concatenate([run_tile(rng, min(TILE, count - done), steps)[0] for done in range(0, count, TILE)])


def main() -> None:
    run(1)
    times = []
    for _ in range(3):
        begin = time.process_time()
        valve = run(STEPS)
        times.append(time.process_time() - begin)
    print(f"ns={min(times) * 1e9 / (LOOPS * LANES * STEPS):.2f} valve_std={valve.std():.3f}")


if __name__ == "__main__":
    main()
