"""The rows of the benchmark table: each workload, what it is held against, and its target. table.py times them."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    command: str  # in the peers' folder. @ is the folder of their sources, and ERROR is the error of our own row
    factor: float = 1  # its time is divided by this


@dataclass(frozen=True)
class Row:
    """The target is a multiple of the speed of the fastest peer."""
    arguments: str
    per: str
    statistics: str  # that Orrery keeps
    peers: list[Peer]
    target: float


@dataclass(frozen=True)
class Bound:
    """A target for a figure that the workload prints."""
    arguments: str
    statistics: str
    key: str
    meaning: str
    relation: str
    target: float


def numba(arguments: str) -> list[Peer]:
    return [Peer("Numba", f"env/bin/python @/{arguments}")]


def cvode(workload: str, rtol: str) -> list[Peer]:
    return [Peer(f"CVODE at rtol {rtol}", f"plants {workload} {rtol}")]


def steady(workload: str, statistics: str, usual: str, target: float, quickest: str) -> list[Row]:
    """CVODE marches to rest at the `usual` rtol. The way there does not matter, so it also gets the `quickest` power
    of ten from which it still finds our values, and we then aim at twice its speed."""
    return [Row(f"{workload} 1", "steady start", statistics, cvode(workload, rtol), aim)
            for rtol, aim in ((usual, target), (quickest, 2))]


def cimba(arguments: str, over_systemc: float, systemc_arguments: str = "") -> list[Peer]:
    """The first that is there is taken."""
    return [Peer("Cimba", f"cimba {arguments}"),
            Peer(f"Cimba, estimated as SystemC / {over_systemc:g}", f"queues {systemc_arguments or arguments}",
                 over_systemc)]


def both(arguments: str, per: str, statistics: str, peers: list[Peer], from_c: float, from_yaml: float) -> list[Row]:
    return [Row(arguments, per, statistics, peers, from_c),
            Row(f"{arguments} --yaml", per, statistics, peers, from_yaml)]


def loops(workload: str, lanes: int, target: float, options: str = "") -> list[Row]:
    sizes = f"20 {lanes} {max(2000, 1000000 // lanes // 1000 * 1000)}"
    return both(f"{workload} {sizes}{options}", "loop-step", ALL if workload == "loops_recorded" else NONE,
                numba(f"loops.py {workload} {sizes}"), target, target)


# Which names have statistics, beside any queues, stores and tallies.
ALL, NONE = "all", "none"
TICK = "tick of a run"
REACTOR, REHEAT = numba("hybrid.py reactor 256"), numba("hybrid.py reheat 64")
ENSEMBLE = [Peer("heyoka", "taylor/bin/python @/ensemble.py 16384")]
OWN_OPERATOR = [Peer("an operator of our `loops`", "BENCH loops 20 1 1000000", 9)]
ARKODE = [Peer("ARKODE", "thermostats 1000 100 ERROR")]
LORENZ = [Peer("heyoka", "taylor/bin/python @/lorenz.py ERROR"), Peer("ARKODE", "smooth arkode lorenz ERROR")]

ROWS: list[Row | Bound] = [
    Row("reactor 256", TICK, ALL, REACTOR, 3),
    Row("reactor 1", TICK, ALL, REACTOR, 1),
    Row("reactor 64 --interpreted", TICK, ALL, REACTOR, 1),
    Row("reheat 64", TICK, "4 names", REHEAT, 2),
    Row("reheat 64 --interpreted", TICK, "4 names", REHEAT, 1),
    Row("ensemble 16384", "run", ALL, ENSEMBLE, 1),
    Row("ensemble_bare 16384", "run", NONE, ENSEMBLE, 2),
    Row("column 1", "start and run", "4 names", cvode("column", "1e-8"), 2),
    Row("column_drawn 64", "start and run", "4 names", cvode("column", "1e-8"), 6),
    Row("sludge 1", "run", "5 names", cvode("sludge", "1e-6"), 4),
    Row("sludge_drawn 64", "run", "5 names", cvode("sludge", "1e-6"), 12),
    Row("bubble_column 1", "run", "2 names", [Peer("IDA at rtol 1e-6", "implicit")], 2),
    *steady("tall_column", "2 names", "1e-8", 1, "1e-2"),
    *steady("sludge_steady", "5 names", "1e-8", 20, "1e-5"),
    *steady("slab_50", "1 name", "1e-5", 2, "1e-3"),
    *steady("slab_100", "1 name", "1e-5", 10, "1e-3"),
    *(Row(f"{study} 20", "run", ALL, [Peer("SimPy", f"env/bin/python -B @/studies.py {study} 5")], 30)
      for study in ("clinic", "job_shop", "stock_policy")),
    *both("mm1 1000000", "customer", ALL, cimba("mm1 1000000", 3.1), 2, 1),
    *both("mmc 2000000", "customer", ALL, cimba("mmc 2000000", 74, "mmc 100000"), 2.5, 1.5),
    *both("hold 1000", "wake-up", NONE, cimba("hold 1000", 2.6), 2, 1.5),
    *both("hold 30000", "wake-up", NONE, cimba("hold 30000", 2.4), 4, 3),
    *(row for lanes, target in ((1, 2), (64, 3), (1024, 3))
      for row in loops("loops", lanes, target) + loops("loops", lanes, 1.5, " --interpreted")),
    *(row for lanes, target in ((1, 2), (61, 3), (1024, 3)) for row in loops("loops_tuned", lanes, target)),
    *(row for lanes in (1, 64) for row in loops("loops_recorded", lanes, 2)),
    Row("library 365", "operator-step", "1 name", OWN_OPERATOR, 0.67),
    Row("thermostats 1000 100", "switch", NONE, ARKODE, 3),
    Row("thermostats 1000 100 --yaml", "switch", ALL, ARKODE, 2),
    *both("lorenz 500", "solve", NONE, LORENZ, 1, 1),
    *both("robertson 200", "solve", NONE, [Peer("CVODE", "smooth cvode robertson ERROR")], 1, 1),
    *both("rod 20", "solve", NONE, [Peer("CVODE", "smooth cvode rod ERROR")], 1, 1),
    *(Bound(f"{case} 200", NONE, "over_bare", "time over a bare GSL driver's", "at most", 1.3)
      for case in ("lorenz_rkf45", "lorenz_rk8pd", "lorenz_msadams", "robertson_bsimp", "robertson_msbdf")),
    *(Bound(f"hold 1000000{form}", NONE, "bytes", "bytes for a process", "at most", 160) for form in ("", " --yaml")),
    Bound("threads 20000 100", ALL, "speedup", "speed of two threads over one", "at least", 1.8),
    *(Bound(f"hybrid 256 20 10000 {gap}", "1 name", "of_plant_only", "share of the plant-only speed", "at least", 0.7)
      for gap in (100, 10)),
    Bound("starts 1000000", ALL, "ns", "ns to start, read and merge a run", "at most", 4000),
    Bound("starts 1000000", ALL, "peak_mb", "MB for them all", "at most", 200),
    Bound("library 365", "1 name", "resume_ms", "ms for one more hour from a snapshot", "at most", 100),
    Bound("settle 1", "1 name", "ratio", "speed of the steady start over `{coarse: none}`", "at least", 20),
    Bound("package.py", ALL, "over_command", "time of `orrery.run` over the command's, on `reactor`", "at most", 1.05),
    Bound("package.py", ALL, "queue_over_command", "the same for one long run of a queue", "at most", 1.05),
    Bound("package.py", ALL, "step_us", "µs for a set, a step and a read of a PI loop", "at most", 5),
    Bound("package.py", ALL, "reactor_step_us", "the same of `reactor`", "at most", 5),
    Bound("package.py", ALL, "over_free", "time of steered lanes over free ones", "at most", 2),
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
    ("waiter", "tickets {}", 3000, 30000),
    ("waiter", "parcels {}", 3000, 30000),
    ("waiter", "bids {}", 100, 1000),
    ("get", "backlog {}", 2000, 20000),
    ("request", "any_bay {}", 300, 3000),
    ("event", "idle {}", 1, 10000),
    ("steady start", "settle {}", 2, 20),
    ("steady start", "drawn_start {}", 1, 512),
    ("tick of a run", "reheat {}", 1, 8),
    ("tick of a run", "tanks {}", 1, 64),
    ("tick of a run", "crane {}", 1, 64),
    ("run", "fermenters {}", 1, 64),
    ("fork", "fork {}", 10000, 100000),
    ("save and restore", "snapshot {}", 10, 100),
]
