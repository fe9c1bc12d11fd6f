"""A scenario for each feature, at any size, and what is done with it. features.py times them."""
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Feature:
    key: str
    name: str
    size: int
    scenario: Callable[[int], str]
    job: str = "run"  # one of features.JOBS


def lines(pattern: str, count: int) -> str:
    """The pattern for each @ below `count`, where $ is the next number."""
    return "".join(pattern.replace("@", str(i)).replace("$", str(i + 1)) + "\n" for i in range(count))


def sized(text: str) -> Callable[[int], str]:
    """The scenario with its size in place of <N>."""
    return lambda n: text.replace("<N>", str(n))


def loops(count: int, duration: int = 60, runs: int = 1) -> str:
    return f"duration: {duration}\nruns: {runs}\nunits:\n" + lines("- {id: TIC-@, template: temperature_loop}", count)


def write_csv(path: str, titles: str, rows: Iterable[str]) -> None:
    """Row by row, since the memory of this program counts as that of those which it starts."""
    with open(path, "w") as file:
        print(titles, file=file)
        file.writelines(f"{row}\n" for row in rows)


def historian(rows: int) -> str:
    dates = (datetime(2024, 1, 1) + timedelta(minutes=i) for i in range(rows))
    write_csv("export.csv", "Time,A,B,C",
              (f"{date},{date.day / 7:.3f},{date.hour / 7:.3f},{date.minute / 7:.3f}" for date in dates))
    return "tables: {flow: {file: export.csv, x: Time, y: B}}"


def grid(cells: int) -> str:
    side = round(cells ** 0.5)
    write_csv("map.csv", "speed,flow,head",
              (f"{i / side:.6f},{j / side:.6f},{1 + i * j / cells:.6f}" for i in range(side) for j in range(side)))
    return """
duration: 20
tables: {pump: {file: map.csv, grid: [speed, flow], y: head}}
continuous: {level: {initial: 0, rate: "pump(0.5 + 0.3975 * sin(time), level / 3) - level"}}
"""


def routes(jobs: int) -> str:
    write_csv("routes.csv", "job,op,lasts",
              (f"{job},{op},{1 + (job * 7 + op) % 5}" for job in range(jobs) for op in range(5)))
    write_csv("orders.csv", "released,job", (f"{job + 1},{job}" for job in range(jobs)))
    return """
tables: {route: {file: routes.csv, key: [job, op]}, orders: {file: orders.csv, x: released}}
processes:
  order:
    start: {table: orders}
    locals: {job: 0, op: 0}
    steps: [{while: "route.has(job, op)", do: [wait: "route.lasts(job, op)", set: {op: op + 1}]}, tally: {done: time}]
"""


def rota(shifts: int) -> str:
    write_csv("rota.csv", "at,staff", (f"{8 * i},{1 + i % 3}" for i in range(shifts)))
    staffed = QUEUE.replace("capacity: 1", "schedule: {table: rota}")
    return f"{staffed}tables: {{rota: rota.csv}}\nduration: {8 * shifts}"


def design(points: int) -> str:
    write_csv("design.csv", "gap,servers", (f"{2 + i / points},{1 + i % 3}" for i in range(points)))
    staffed = QUEUE.replace("capacity: 1", "capacity: servers").replace("gap: 2", "gap: 2, servers: 1")
    return f"{staffed}duration: 100\nruns: 2\nsweep: design.csv"


def checked_loops(count: int) -> str:
    return loops(count, 3600) + "expect:\n" + lines(
        "- {kind: stat, signal: TT-@, stat: std, window: [10min, 1h], at_most: 5}\n"
        "- {kind: saturation, loop: TIC-@, at_most: 0.5}", count)


def planned_loops(count: int) -> str:
    return (loops(count, 86400) + "dt: 1min\noutput: {view: observed, every: 10min}\nregimes:\n  mild:\n"
            + lines("    TIC-@.sp: 70", count) + "  hot:\n" + lines("    TIC-@.sp: 80", count)
            + "plan:\n  production: {cycle: [mild, hot], campaign: 4h, over: 20min}\n  maintenance:\n"
            + lines("  - {task: calibrate, target: TT-@, every: 6h, jitter: 1h}", count))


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
    count: <N>
    continuous: {heat: {initial: index, rate: -heat}}
    processes:
      probe: {start: 0, steps: [loop: [wait: 1, tally: {seen: "node[floor(uniform(0, <N>))].heat"}]]}
"""
PIPE = """
duration: 50
variables: {feed: 1}
continuous:
  C: {over: {i: <N>}, initial: 0, rate: "if(i > 0, C[i - 1], feed) - C[i] - 0.01 * C[i]^2"}
equations: {outlet: "C[<N> - 1]"}
"""
STREAMS = """
duration: 20
sets: {comp: 10}
templates:
  tank:
    ports: {inlet: {over: comp, value: 1}}
    continuous: {C: {over: comp, initial: 0, rate: "inlet - C * (1 + 0.01 * comp)"}}
units:
- {id: t0, template: tank}
"""
REDUCTIONS = """
duration: 10
parameters: {mass: {over: {i: <N>}, value: 1 + i / <N>}}
continuous: {T: {over: {i: <N>}, initial: sin(i), rate: "(mixed - T[i]) / mass[i] - 0.1 * mean(T[*])"}}
equations: {mixed: "sum(mass[*] * T[*]) / sum(mass[*])", hottest: "max(T[*])", spread: "mean((T[*] - mixed)^2)"}
output: {signals: [mixed, hottest, spread]}
"""
SHORTEST_QUEUE = """
duration: 200
resources: {till: {over: {i: <N>}, capacity: 1}}
processes:
  door: {start: 0, steps: [{repeat: 10000, do: [wait: exponential(1.2 / <N>), spawn: shopper]}]}
  shopper:
    locals: {k: "argmin(till[*].queue + till[*].busy)"}
    steps: [request: "till[k]", wait: exponential(1)]
"""
FUNCTIONS = """
duration: 10min
functions:
  psat(T): exp(11.68 - 3816 / (T - 46.1))
  monod(x, K): x / (K + x)
  boiling(T, K): monod(psat(T), K) * monod(time, 1min)
continuous: {T: {over: {i: <N>}, initial: 300 + 20 * i / <N>, rate: "0.2 - boiling(T[i], 1 + i / <N>)"}}
"""
PIPE_NETWORK = """
duration: 20
continuous: {level: {initial: 5, rate: "1 + 0.5 * sin(time) - q[0]"}}
unknowns:
  p: {over: {i: <N>}, guess: 5 - 4 * i / <N>, zero: "q[i] - if(i < <N> - 1, q[i + 1], p[i]) - 0.1 * p[i] / <N>"}
  q: {over: {i: <N>}, guess: 1, zero: "if(i > 0, p[i - 1], level) - p[i] - 4 * q[i] * abs(q[i]) / <N>"}
output: {signals: [level]}
"""
DELAYS = """
duration: 50
continuous: {x: {over: {i: <N>}, initial: 1, rate: "-delay(x[i], 1 + 0.4 * i / <N>)"}}
"""
OVERFLOWS = """
duration: 30
continuous: {level: {over: {i: <N>}, initial: 0, rate: "1 + 2 * sin(time + 6 * i / <N>) - spill[i]"}}
equations: {spill: {over: {i: <N>}, value: "if(level[i] >= 3, 100, 0)"}}
"""
CALLS = """
duration: 1000
resources: {nurse: {capacity: 3}}
processes:
  triage: {locals: {lasts: 1}, steps: [request: nurse, wait: exponential(lasts), release: nurse]}
  patient:
    start: 0
    count: 20
    steps:
"""
RANKS = """
duration: 20000
resources: {mill: {capacity: 1}}
processes:
  job:
    start: 0
    count: <N>
    locals: {due: 0, lasts: 1}
    steps:
    - loop:
      - set: {due: "time + uniform(0, <N>)", lasts: exponential(1)}
      - request: {resource: mill, rank: RANK}
      - wait: lasts
      - release: mill
"""
BATCHES = """
duration: 200000
stores: {rack: {fields: [mass]}}
processes:
  press: {start: 0, steps: [loop: [wait: exponential(1), put: {store: rack, value: {mass: "uniform(1, 2)"}}]]}
  kiln: {start: 0, steps: [loop: [get: {store: rack, count: <N>, rank: item.mass}, wait: <N> / 2]]}
"""
OVERTAKING = """
duration: 20000
resources: {berth: {capacity: 8, overtake: true}}
processes:
  ship:
    start: 0
    count: <N>
    steps: [loop: [request: {resource: berth, units: "choice(2, 3, 7)"}, wait: exponential(1), release: berth]]
"""
FAILURES = """
duration: 100
resources: {loom: {capacity: <N>, failures: {up: exponential(10), down: exponential(1), clock: busy}}}
processes:
  weaver: {start: 0, count: <N>, steps: [loop: [request: loom, wait: exponential(1), release: loom, wait: 0.1]]}
"""
DINERS = """
duration: 100
resources: {fork: {over: {i: <N> + 1}, capacity: 1}}
variables: {seated: 0}
processes:
  diner:
    start: 0
    count: <N>
    locals: {k: 0}
    steps:
    - set: {k: seated, seated: seated + 1}
    - loop: [request: "fork[k]", request: "fork[k + 1]", wait: exponential(1), release: ["fork[k]", "fork[k + 1]"]]
output: {signals: []}
"""
RECORDS = """
duration: <N>
sets: {class: [urgent, routine]}
processes:
  door: {start: 0, steps: [loop: [wait: exponential(1), spawn: patient]]}
  patient:
    locals: {arrived: time, kind: bernoulli(0.8)}
    steps: [wait: exponential(4), record: {patients: {class: kind, arrived: arrived}}]
"""
GROUPS = """
duration: 20000
runs: 10
tallies: {sold: {over: {item: <N>}}}
processes:
  shop: {start: 0, steps: [loop: [wait: exponential(1), tally: {"sold[floor(uniform(0, <N>))]": exponential(3)}]]}
"""
RESULTS = """
duration: 100
runs: 10
environments:
  shop:
    count: <N>
    variables: {stock: 10}
    processes:
      sales: {start: 0, steps: [loop: [wait: exponential(5), set: {stock: "mod(stock + 9, 10)"}, tally: {sold: 1}]]}
    results: {cost: 0.5 * stock.mean + 32 * sold.rate, low: "quantile(stock, 0.05)"}
results: {cost: "sum(shop[*].cost)"}
"""
TUNING = """
duration: 300
parameters: {gain: 1}
continuous: {level: {initial: 0, rate: (pid - level) / 30}}
operators: [{id: pid, op: pid, Kc: gain, Ti: 20, inputs: {pv: level, sp: 1}}]
init: none
sweep:
  gain:
"""
FEED = "variables: {feed: 1}\n"

FEATURES = [
    Feature("loops", "check N library loops", 100, loops, "check"),
    Feature("operators", "check N operators", 2000, lambda n: "operators:\n- {id: o0, op: ou, std: 1, tau: 5}\n"
            + lines("- {id: o$, op: first_order, tau: $, inputs: {u: o@}}", n), "check"),
    Feature("processes", "check N processes", 1000, lambda n: "processes:\n"
            + lines("  p@: {start: 0, steps: [loop: [wait: exponential(2), tally: {t@: time}]]}", n), "check"),
    Feature("equations", "check a chain of N equations", 1000, lambda n: "variables: {e0: 1}\nequations:\n"
            + lines("  e$: 0.99 * e@ + time", n), "check"),
    Feature("curve", "check a CSV table of N rows", 50000, historian, "check"),
    Feature("children", "N children that index each other", 200, sized(NETWORK)),
    Feature("arrays", "an array of N cells", 1000, sized(PIPE)),
    Feature("streams", "N units joined by streams of 10", 50, lambda n: STREAMS
            + lines("- {id: t$, template: tank, inputs: {inlet: t@.C}}", n)),
    Feature("reductions", "reductions over N cells", 200, sized(REDUCTIONS)),
    Feature("argmin", "10,000 choices of the shortest of N queues", 100, sized(SHORTEST_QUEUE)),
    Feature("functions", "N rates that call functions", 200, sized(FUNCTIONS)),
    Feature("unknowns", "a network of N pipes, as unknowns", 50, sized(PIPE_NETWORK)),
    Feature("delays", "N delays", 20, sized(DELAYS)),
    Feature("sliding", "N tanks that slide as they overflow", 20, sized(OVERFLOWS)),
    Feature("grid", "a grid table of N rows in a rate", 10000, grid),
    Feature("keyed", "N orders, routed by a keyed table", 5000, routes),
    Feature("rota", "a rota of N shifts", 5000, rota),
    Feature("calls", "N calls in one process", 200, lambda n: CALLS
            + lines("    - call: {process: triage, with: {lasts: 0.$}}", n)),
    Feature("ranks", "20,000 grants by due date among N", 100, sized(RANKS.replace("RANK", "-due"))),
    Feature("slack", "the same by slack, which changes", 100, sized(RANKS.replace("RANK", "(time - due) / lasts"))),
    Feature("batches", "200,000 items in ranked batches of N", 100, sized(BATCHES)),
    Feature("overtaking", "N ships that overtake, for one time", 100, sized(OVERTAKING)),
    Feature("failures", "N units that fail", 200, sized(FAILURES)),
    Feature("deadlocks", "N processes that hold while they wait", 500, sized(DINERS)),
    Feature("statistics", "statistics of N customers", 200000, lambda n: f"{QUEUE}{STATISTICS}duration: {2 * n}"),
    Feature("groups", "200,000 values in a tally of N groups", 500, sized(GROUPS)),
    Feature("results", "results of N children", 100, sized(RESULTS)),
    Feature("expect", "checks on N library loops", 20, checked_loops),
    Feature("sweep", "a sweep of N points, as JSON", 500, lambda n: f"{QUEUE}duration: 100\nruns: 4\nsweep:\n  gap:\n"
            + lines("  - 2.@", n), "json"),
    Feature("design", "N listed points that differ in structure", 300, design),
    Feature("lanes", "a sweep of N tunings, as lanes", 500, lambda n: TUNING + lines("  - 1.@", n)),
    Feature("linearize", "the linear model of N cells", 50, sized(PIPE), "linearize"),
    Feature("snapshot", "N library loops, saved and resumed", 50, lambda n: loops(n) + FEED, "what_if"),
    Feature("what_if", "N runs, saved and resumed with a change", 100, lambda n: loops(5, 60, n) + FEED, "what_if"),
    Feature("records", "N rows of a record, as CSV", 50000, sized(RECORDS), "files"),
    Feature("runs", "N short runs, as CSV", 10000, lambda n: f"{QUEUE}duration: 20\noutput: {{every: 10}}\nruns: {n}",
            "files"),
    Feature("csv", "N rows of 5 loops, as CSV", 20000, lambda n: loops(5, n), "files"),
    Feature("hdf5", "the same as HDF5", 20000, lambda n: loops(5, n), "hdf5"),
    Feature("trends", "the same in the report alone", 20000, lambda n: loops(5, n), "report"),
    Feature("bands", "N rows of 64 runs, as CSV", 500, lambda n: loops(5, n, 64), "files"),
    Feature("files", "all files of N library loops", 100, loops, "files"),
    Feature("names", "the report of an array of N cells", 500, sized(PIPE), "report"),
    Feature("timeline", "a view and the timeline of N loops under a plan", 20, planned_loops, "files"),
]
