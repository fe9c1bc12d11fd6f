"""Times the Python package beside the command, and steered runs beside free ones. Each part takes a few seconds.

usage: PYTHONPATH=build/python python3 tests/bench/package.py build/cli/orrery [PART...]

With no PART it times the three targets: steps, lanes and run. The others are calls, series, names, tables and sweep.
"""
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import orrery

REACTOR = Path(__file__).parent / "workloads/reactor.yaml"
LOOP = """
dt: 1
operators:
  - {id: sp, op: schedule, value: 1}
  - {id: pid, op: pid, Kc: 1, Ti: 20, inputs: {pv: temp, sp: sp}}
  - {id: temp, op: first_order, K: 2, tau: 30, inputs: {u: pid}}
"""
DECAY = """
duration: 1
output: {every: 0.02}
parameters: {k: 1, x0: 1}
continuous: {x: {initial: x0, rate: -k * x}}
"""
QUEUE = """
duration: 2e6
resources: {desk: {capacity: 1}}
processes:
  door: {start: 0, steps: [loop: [wait: exponential(1), spawn: customer]]}
  customer: {steps: [request: desk, wait: exponential(0.8)]}
"""
RUNS, LANES, TICKS, POINTS, REPEATS = 1024, 1024, 3600, 100_000, 3


def best_of(work: Callable[[], object], calls: int = 1) -> float:
    """The seconds that one call takes."""
    def once() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls

    return min(once() for _ in range(REPEATS))


def time_command(source: str, *options: str) -> float:
    """Less the time that the command takes to start."""
    def run(*arguments: str) -> float:
        return best_of(lambda: subprocess.run([sys.argv[1], *arguments], check=True, stdout=subprocess.DEVNULL))

    with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as file:
        file.write(source)
        file.flush()
        return run("run", file.name, *options) - run("--version")


def run() -> None:
    reactor = REACTOR.read_text(encoding="utf-8")
    for key, source, runs in ("over_command", reactor, RUNS), ("queue_over_command", QUEUE, 1):
        theirs = time_command(source, "--runs", str(runs), "--kernel", "compiled")
        ours = best_of(lambda: orrery.run(source, runs=runs, kernel="compiled", progress=False).summary)
        print(f"run takes {ours:.3f} s: {key}={ours / theirs:.2f} (target 1.05)")


def steps() -> None:
    for key, source in ("step_us", LOOP), ("reactor_step_us", str(REACTOR)):
        start = orrery.start(source, kernel="compiled")

        def steer() -> None:
            env = start.fork()
            for _ in range(TICKS):
                env["sp"] = 325.0
                env.step()
                env["temp"]

        print(f"a set, a step and a read: {key}={best_of(steer) / TICKS * 1e6:.2f} (target 5)")


def lanes() -> None:
    start = orrery.start(REACTOR, lanes=LANES, kernel="compiled")

    def steer() -> None:
        fork = start.fork()
        for _ in range(TICKS):
            fork["sp"] = 487.5 - 0.5 * fork["temp"]
            fork.step()

    free, steered = best_of(lambda: start.fork().run(TICKS)), best_of(steer)
    print(f"{LANES} lanes, read and set on each tick, take {steered / TICKS / LANES * 1e9:.1f} ns a lane: "
          f"over_free={steered / free:.2f} (target 2)")


def calls() -> None:
    for table in "caveats", "summary", "runs", "series":
        each = best_of(lambda: getattr(orrery.run(DECAY, set={"k": 2.5}), table), 100)
        print(f"a tiny run and its {table}: {each * 1e6:.0f} µs")
    print(f"a tiny start and run: {best_of(lambda: orrery.start(DECAY, set={'k': 2.5}).run(), 100) * 1e6:.0f} µs")


def series() -> None:
    for runs, duration in (1, 2_000_000), (200, 10_000):
        taken = best_of(lambda: orrery.run(LOOP, runs=runs, set={"duration": duration}, kernel="compiled").series)
        print(f"the series of {runs} x {duration} rows: {taken / runs / duration * 1e9:.0f} ns a row")


def names() -> None:
    model = {"duration": 10, "output": {"every": 1}, "variables": {f"v{i}": i for i in range(5000)}}
    for table in "summary", "runs", "series":
        print(f"5,000 names and their {table}: {best_of(lambda: getattr(orrery.run(model), table)) * 1e3:.0f} ms")


def tables() -> None:
    x, side = np.arange(1e6), math.isqrt(POINTS)
    grid = pd.DataFrame({"a": np.repeat(x[:side], side), "b": np.tile(x[:side], side), "v": np.sin(x[:side**2])})
    for title, table in {"a curve of 1,000,000 rows": pd.DataFrame({"x": x, "y": np.sin(x)}),
                         "a grid of 100,000 rows": {"rows": grid, "grid": ["a", "b"]}}.items():
        print(f"{title}: {best_of(lambda: orrery.run(DECAY, tables={'t': table})) * 1e3:.0f} ms")


def sweep() -> None:
    points = pd.DataFrame(np.random.default_rng(0).uniform(0.5, 2, (POINTS, 2)), columns=["k", "x0"])
    drawn = DECAY.replace("{k: 1, x0: 1}", '{k: "uniform(0.5, 2)", x0: "uniform(0.5, 2)"}')
    with tempfile.TemporaryDirectory() as folder:
        points.to_csv(f"{folder}/points.csv", index=False)
        found = {"the command's runs": time_command(drawn, "--runs", str(POINTS)),
                 "the command's points": time_command(f"{DECAY}sweep: {folder}/points.csv"),
                 "Python's runs": best_of(lambda: orrery.run(drawn, runs=POINTS).runs),
                 "Python's points": best_of(lambda: orrery.run(DECAY, sweep=points).runs)}
    for title, taken in found.items():
        print(f"100,000 of {title}: {taken * 1e3:.0f} ms")


PARTS = {part.__name__: part for part in (steps, lanes, run, calls, series, names, tables, sweep)}

if __name__ == "__main__":
    for name in sys.argv[2:] or ["steps", "lanes", "run"]:
        PARTS[name]()
