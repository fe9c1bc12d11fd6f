"""Times each benchmark beside its peer, and prints the ratios and their targets as a Markdown table.

usage: table.py ORRERY_BENCH PEERS_FOLDER [WORKLOAD... | features]

Cimba is not packaged. $CIMBA_BENCH may name a driver that takes the same arguments as orrery-bench and
prints `ns=`; without it, Cimba's time is SystemC's over the factor by which Cimba 3.0 was found to beat it.
"""
import os
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import features

REPEATS, ENOUGH_S = 3, 5
MAX_BYTES_PER_PROCESS = 160
OPERATORS_PER_LOOP = 9
PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Row:
    arguments: str
    targets: tuple[float, float] | None = None  # times the peer's speed, from C and from YAML; None: memory
    cimba_over_systemc: float = 0
    options: str = ""


# Scenario files: the arguments, the peer's name and its command in the peers' folder, and the target.
HYBRID, TAYLOR = ["env/bin/python", str(PEERS / "hybrid.py")], ["taylor/bin/python", str(PEERS / "ensemble.py")]
SIMPY = ["env/bin/python", "-B", str(PEERS / "studies.py")]
SCENARIO_ROWS = [
    ("reactor 256", "Numba", [*HYBRID, "reactor", "256"], 3),
    ("reactor 1", "Numba", [*HYBRID, "reactor", "256"], 1),
    ("reactor 64 --interpreted", "Numba", [*HYBRID, "reactor", "256"], 1),
    ("reheat 64", "Numba", [*HYBRID, "reheat", "64"], 2),
    ("reheat 64 --interpreted", "Numba", [*HYBRID, "reheat", "64"], 1),
    ("ensemble 16384", "heyoka", [*TAYLOR, "16384"], 1),
    ("ensemble_bare 16384", "heyoka", [*TAYLOR, "16384"], 2),
    ("column 1", "CVODE", ["plants", "column"], 2),
    ("column_drawn 64", "CVODE", ["plants", "column"], 6),
    ("sludge 1", "CVODE", ["plants", "sludge"], 4),
    ("sludge_drawn 64", "CVODE", ["plants", "sludge"], 12),
    ("tall_column 1", "CVODE", ["plants", "tall_column"], 1),
    ("sludge_steady 1", "CVODE", ["plants", "sludge_steady"], 20),
    ("bubble_column 1", "IDA", ["implicit"], 2),
    ("slab_50 1", "CVODE", ["plants", "slab", "50"], 2),
    ("slab_100 1", "CVODE", ["plants", "slab", "100"], 10),
    *((f"{study} 20", "SimPy", [*SIMPY, study, "5"], 30) for study in ("clinic", "job_shop", "stock_policy")),
]

ROWS = [
    Row("mm1 1000000", (2, 1), 3.1),
    Row("mmc 2000000", (2.5, 1.5), 74),
    Row("hold 1000", (2, 1.5), 2.6),
    Row("hold 30000", (4, 3), 2.4),
    Row("hold 1000000"),
    Row("loops 20 1 1000000", (2, 2)),
    Row("loops 20 1 1000000", (1.5, 1.5), options="--interpreted"),
    Row("loops 20 64 50000", (3, 3)),
    Row("loops 20 64 50000", (1.5, 1.5), options="--interpreted"),
    Row("loops 20 1024 5000", (3, 3)),
    Row("loops 20 1024 5000", (1.5, 1.5), options="--interpreted"),
    Row("library 365", (0.67, 0.67)),
    Row("thermostats 1000 100", (3, 2)),
    Row("lorenz 500", (1, 1)),
    Row("robertson 200", (1, 1)),
    Row("rod 20", (1, 1)),
]

# Targets that need no peer: arguments, the figure that the workload prints, its meaning, and its bound.
OWN_ROWS = [
    ("threads 20000 100", "speedup", "two threads over one", "at least", 1.8),
    ("hybrid 256 20 10000 100", "of_plant_only", "share of the plant-only speed", "at least", 0.7),
    ("hybrid 256 20 10000 10", "of_plant_only", "share of the plant-only speed", "at least", 0.7),
    ("starts 1000000", "ns", "ns to start a run", "at most", 4000),
    ("starts 1000000", "peak_mb", "memory in MB", "at most", 200),
    ("library 365", "resume_ms", "an hour from a snapshot, in ms", "at most", 100),
    ("settle 1", "ratio", "speed over plain stepping", "at least", 20),
    *(
        (f"{case} 200", "over_bare", "time over a bare GSL driver", "at most", 1.3)
        for case in ("lorenz_rkf45", "lorenz_rk8pd", "lorenz_msadams", "robertson_bsimp", "robertson_msbdf")
    ),
]

# Costs with no target: what one unit of work is, the arguments with {} for a size, and the sizes.
SIZED_ROWS = [
    ("switch", "thermostats {} 100", 10, 10000),
    ("switch", "thermostats {} 100 --yaml", 10, 10000),
    ("switch", "thermostats_flat {} 100 --yaml", 10, 10000),
    ("loop-step", "loops 20 {} 100000", 3, 65),
    ("loop-step", "loops_unlike 20 {} 100000", 1, 64),
    ("loop-step", "loops_mixed 20 {} 100000", 1, 64),
    ("loop-step", "loops_recorded 20 {} 100000", 1, 64),
    ("loop-step", "loops_coupled {} 1 100000", 20, 223),
    ("event", "cancel {}", 100000, 1000000),
    ("event", "instant {}", 100000, 1000000),
    ("wake-up", "magnitudes {}", 10000, 100000),
    ("customer", "renege {}", 10000, 100000),
    ("event", "idle {}", 1, 10000),
    ("steady start", "settle {}", 2, 20),
    ("tick of a run", "reheat {}", 1, 8),
    ("tick of a run", "tanks {}", 1, 64),
    ("tick of a run", "crane {}", 1, 64),
    ("run", "fermenters {}", 1, 64),
    ("fork", "fork {}", 10000, 100000),
    ("save and restore", "snapshot {}", 10, 100),
]


@cache
def measure(key: str, *command: str | Path) -> float:
    """Of the values of `key=` that the command prints in a few tries: the least time, or else the median."""
    values, begin = [], time.monotonic()
    for _ in range(REPEATS):
        done = subprocess.run(command, capture_output=True, text=True)
        found = re.search(rf"\b{key}=(\S+)", done.stdout)
        if done.returncode or not found:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        values.append(float(found[1]))
        if time.monotonic() - begin > ENOUGH_S:
            break
    return min(values) if key == "ns" else statistics.median(values)


def time_peer(row: Row, bench: str, peers: Path) -> tuple[str, float | None]:
    workload, *sizes = row.arguments.split()
    if row.cimba_over_systemc:
        if driver := os.environ.get("CIMBA_BENCH"):
            return "Cimba", measure("ns", driver, workload, *sizes)
        systemc = measure("ns", peers / "queues", workload, *sizes)
        return f"Cimba, as SystemC / {row.cimba_over_systemc:g}", systemc / row.cimba_over_systemc
    if workload == "library":
        return "an operator of loops", measure("ns", bench, "loops", "20", "1", "1000000") / OPERATORS_PER_LOOP
    if workload in ("lorenz", "robertson", "rod"):
        error = min(measure("error", bench, workload, "1", *form.split()) for form in ("", "--yaml"))
        smooth = peers / "smooth"
        return "CVODE at equal error", measure("ns", smooth, workload, *sizes, str(error)) if smooth.exists() else None
    name, program, options = {
        "loops": ("Numba", "env/bin/python", [str(PEERS / "loops.py")]),
        "thermostats": ("ARKODE", "thermostats", ["arkode", "apart"]),
    }[workload]
    return name, measure("ns", peers / program, *options, *sizes) if (peers / program).exists() else None


def judged(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x (target {target:g}){' MISS' * (ratio < target)}"


def cells(row: Row, bench: str, peers: Path) -> list[str]:
    peer, peer_ns = time_peer(row, bench, peers) if row.targets else ("", None)
    found = [f"{row.arguments} {row.options}", f"{peer}: {peer_ns:.4g} ns" if peer_ns else peer and f"{peer}: absent"]
    for form, option in enumerate(("", "--yaml")):
        command = [bench, *f"{row.arguments} {row.options} {option}".split()]
        ns = measure("ns", *command)
        if not row.targets:
            size = measure("bytes", *command)
            verdict = f"{size:.0f} bytes (at most {MAX_BYTES_PER_PROCESS}){' MISS' * (size > MAX_BYTES_PER_PROCESS)}"
        elif peer_ns:
            verdict = judged(peer_ns / ns, row.targets[form])
        else:
            verdict = "no ratio"
        found.append(f"{ns:.4g} ns, {verdict}")
    return found


def scenario_cells(arguments: str, name: str, command: list[str], target: float, bench: str, peers: Path) -> list[str]:
    ns, program = measure("ns", bench, *arguments.split()), peers / command[0]
    if not program.exists():
        return [arguments, f"{name}: absent", f"{ns:.4g} ns, no ratio"]
    peer_ns = measure("ns", program, *command[1:])
    return [arguments, f"{name}: {peer_ns:.4g} ns", f"{ns:.4g} ns, {judged(peer_ns / ns, target)}"]


def heading(*texts: str) -> None:
    print()
    show(list(texts))
    show([""] * len(texts), "-")


def show(texts: list[str], fill: str = " ") -> None:
    print("|", " | ".join(text.ljust(34, fill) for text in texts), "|", flush=True)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    bench, peers, *chosen = sys.argv[1:]
    scenario_rows = [row for row in SCENARIO_ROWS if not chosen or row[0].split()[0] in chosen]
    rows = [row for row in ROWS if not chosen or row.arguments.split()[0] in chosen]
    own_rows = [row for row in OWN_ROWS if not chosen or row[0].split()[0] in chosen]
    sized_rows = [row for row in SIZED_ROWS if not chosen or row[1].split()[0] in chosen]
    with_features = not chosen or "features" in chosen
    if not (scenario_rows or rows or own_rows or sized_rows or with_features):
        sys.exit(f"the table has no row for {' '.join(chosen)}")
    if scenario_rows:
        heading("Scenario", "Peer", "Orrery")
    for scenario in scenario_rows:
        show(scenario_cells(*scenario, bench, Path(peers)))
    if rows:
        heading("Workload", "Peer", "Orrery from C", "Orrery from YAML")
    for row in rows:
        show(cells(row, bench, Path(peers)))
    if own_rows:
        heading("Workload", "Figure", "Orrery")
    for arguments, key, meaning, relation, bound in own_rows:
        value = measure(key, bench, *arguments.split())
        missed = value < bound if relation == "at least" else value > bound
        show([arguments, meaning, f"{value:.3g} ({relation} {bound:g}){' MISS' * missed}"])
    if sized_rows:
        heading("Workload", "Per", "Small", "Large")
    for unit, arguments, *sizes in sized_rows:
        times = [f"N = {size}: {measure('ns', bench, *arguments.format(size).split()):.4g} ns" for size in sizes]
        show([arguments.format("N"), unit, *times])
    if with_features:
        heading("Feature", "N", "From C, at N and 10 N", "From the command")
        for found in features.rows(Path(bench).resolve()):
            show(found)


if __name__ == "__main__":
    main()
