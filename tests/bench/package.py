"""Times the Python package beside the command, and steered runs beside free ones.

usage: PYTHONPATH=build/python python3 tests/bench/package.py build/cli/orrery
"""
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import orrery

REACTOR = Path(__file__).parent / "workloads/reactor.yaml"
LOOP = """
dt: 1
operators:
  - {id: sp, op: schedule, value: 1}
  - {id: pid, op: pid, Kc: 1, Ti: 20, inputs: {pv: temp, sp: sp}}
  - {id: temp, op: first_order, K: 2, tau: 30, inputs: {u: pid}}
"""
RUNS, LANES, TICKS, REPEATS = 4096, 1024, 3600, 3


def best_of(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(REPEATS))


def compare_run(command: str) -> None:
    theirs = best_of(lambda: subprocess.run([command, "run", REACTOR, "--runs", str(RUNS), "--kernel", "compiled"],
                                            check=True, stdout=subprocess.DEVNULL))
    ours = best_of(lambda: orrery.run(REACTOR, runs=RUNS, kernel="compiled", progress=False).summary)
    print(f"run: {ours:.3f} s, which is {ours / theirs:.2f} times the command's (target 1.05)")


def time_steps(title: str, source: orrery.Source) -> None:
    start = orrery.start(source, kernel="compiled")

    def steer() -> None:
        env = start.fork()
        for _ in range(TICKS):
            env["sp"] = 325.0
            env.step()
            env["temp"]

    print(f"a set, a step and a read of {title}: {best_of(steer) / TICKS * 1e6:.2f} µs (target 5)")


def compare_lanes() -> None:
    start = orrery.start(REACTOR, lanes=LANES, kernel="compiled")

    def steer() -> None:
        lanes = start.fork()
        for _ in range(TICKS):
            lanes["sp"] = 487.5 - 0.5 * lanes["temp"]
            lanes.step()

    free, steered = best_of(lambda: start.fork().run(TICKS)), best_of(steer)
    print(f"{LANES} lanes, read and set on each tick: {steered / TICKS / LANES * 1e9:.1f} ns a lane, "
          f"which is {steered / free:.2f} times running free (target 2)")


if __name__ == "__main__":
    time_steps("a PI loop", LOOP)
    time_steps("the reactor", REACTOR)
    compare_lanes()
    compare_run(sys.argv[1])
