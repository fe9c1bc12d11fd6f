"""Times each feature through the C API and through the command, at a usual size and at ten times that."""
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Callable, Iterator

REPEATS = 3


@dataclass(frozen=True)
class Feature:
    name: str
    size: int
    scenario: Callable[[int], str]
    command: str = "check"  # and its options


def lines(pattern: str, count: int) -> str:
    """The pattern for each @ below `count`, where $ is the next number."""
    return "".join(pattern.replace("@", str(i)).replace("$", str(i + 1)) + "\n" for i in range(count))


def loops(count: int, duration: int = 60, runs: int = 1) -> str:
    return f"duration: {duration}\nruns: {runs}\nunits:\n" + lines("- {id: TIC-@, template: temperature_loop}", count)


def historian(rows: int) -> str:
    dates = (datetime(2024, 1, 1) + timedelta(minutes=i) for i in range(rows))
    with open("export.csv", "w") as file:
        file.write("Time,A,B,C\n")
        file.writelines(f"{date},{date.day / 7:.3f},{date.hour / 7:.3f},{date.minute / 7:.3f}\n" for date in dates)
    return "tables: {flow: {file: export.csv, x: Time, y: B}}"


QUEUE = """
parameters: {gap: 2}
resources: {desk: {capacity: 1}}
processes:
  source: {start: 0, steps: [loop: [wait: exponential(gap), spawn: customer]]}
  customer: {locals: {arrived: time}, steps: [request: desk, tally: {waited: time - arrived}, wait: exponential(1)]}
"""
STATISTICS = "batches: 20\nstatistics: {waited: {quantiles: [0.5, 0.99]}, desk.queue: {quantiles: [0.9]}}\n"
NETWORK = """
duration: 20
environments:
  node:
    count: N
    continuous: {heat: {initial: index, rate: -heat}}
    processes:
      probe: {start: 0, steps: [loop: [wait: 1, tally: {seen: "node[floor(uniform(0, N))].heat"}]]}
"""
OUT = "run --force --out out"

FEATURES = [
    Feature("check N library loops", 100, loops),
    Feature("check N operators", 2000, lambda n: "operators:\n- {id: o0, op: ou, std: 1, tau: 5}\n"
            + lines("- {id: o$, op: first_order, tau: $, inputs: {u: o@}}", n)),
    Feature("check N processes", 1000, lambda n: "processes:\n"
            + lines("  p@: {start: 0, steps: [loop: [wait: exponential(2), tally: {t@: time}]]}", n)),
    Feature("check a chain of N equations", 100, lambda n: "variables: {e0: 1}\nequations:\n"
            + lines("  e$: 0.99 * e@ + time", n)),
    Feature("check a CSV table of N rows", 50000, historian),
    Feature("N children that index each other", 200, lambda n: NETWORK.replace("N", str(n)), "run"),
    Feature("statistics of N customers", 200000, lambda n: f"{QUEUE}{STATISTICS}duration: {2 * n}", "run"),
    Feature("a sweep of N points, as JSON", 500, lambda n: f"{QUEUE}duration: 100\nruns: 4\nsweep:\n  gap:\n"
            + lines("  - 2.@", n), "run --json"),
    Feature("N short runs, as CSV", 10000, lambda n: f"{QUEUE}duration: 20\noutput: {{every: 10}}\nruns: {n}", OUT),
    Feature("N rows of 5 loops, as CSV", 20000, lambda n: loops(5, n), OUT),
    Feature("the same as HDF5", 20000, lambda n: loops(5, n), OUT + " --series hdf5"),
    Feature("the same in the report alone", 20000, lambda n: loops(5, n), OUT + " --series none"),
    Feature("N rows of 64 runs, as CSV", 500, lambda n: loops(5, n, 64), OUT),
    Feature("all files of N library loops", 100, loops, OUT),
]


def cost(*command: str | Path) -> str:
    """The least time of a whole process in a few tries, and its memory."""
    least = float("inf")
    for _ in range(REPEATS):
        started = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        least = min(least, time.monotonic() - started)
        if status:
            sys.exit(f"{' '.join(map(str, command))} failed")
    return f"{least * 1000:.0f} ms, {usage.ru_maxrss / 1024:.0f} MB"


def rows(bench: Path) -> Iterator[list[str]]:
    """The command is taken from the same build as `bench`."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for feature in FEATURES:
            words = feature.command.split()
            workload = "file_recorded" if "--out" in words else "file_run" if "run" in words else "file_checked"
            from_c, from_command = [], []
            for size in (feature.size, 10 * feature.size):
                Path("scenario.yaml").write_text(feature.scenario(size))
                from_c.append(cost(bench, workload))
                from_command.append(cost(bench.parents[2] / "cli/orrery", *words, "scenario.yaml"))
            yield [feature.name, f"{feature.size:,}", " to ".join(from_c), " to ".join(from_command)]
