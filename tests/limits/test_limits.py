"""Small files that ask for too much are refused, and large ones load, under a cap on memory and time."""
import re
import resource
from pathlib import Path
from typing import Callable

import pytest
from conftest import ROOT, UNDER_SANITIZERS, Command

MEGABYTES, SECONDS = 800, 20


def is_sanitized(orrery: Command) -> bool:
    return re.search(rb"__[at]san_init", Path(orrery.program).read_bytes()) is not None


def run_capped(orrery: Command, scenario: str, status: int, megabytes: int = MEGABYTES) -> str:
    """Gives the messages. Sanitizers are slow, and reserve terabytes of addresses."""
    caps = {resource.RLIMIT_CPU: SECONDS, resource.RLIMIT_AS: megabytes << 20}
    if is_sanitized(orrery):
        caps = {resource.RLIMIT_CPU: 15 * SECONDS}

    def cap() -> None:
        for kind, most in caps.items():
            resource.setrlimit(kind, (most, most))

    options = "--threads", "3", "--kernel", "interpreted"
    return orrery("run", orrery.write(scenario), *options, status=status, preexec_fn=cap).stderr


def lines(pattern: str, count: int) -> str:
    """The pattern for each @ below `count`, where $ is the next number."""
    return "".join(pattern.replace("@", str(i)).replace("$", str(i + 1)) + "\n" for i in range(count))


def nested(form: str, core: str, depth: int) -> str:
    return nested(form, form.replace("@", core), depth - 1) if depth else core


def doubling(body: str, step: str) -> str:
    """Each function or process has the one before it twice."""
    return f"  {body}\n" + lines(f"  {step}", 60)


def table(kind: str, inputs: int, rows: list[str]) -> str:
    """Each digit of a row is one input."""
    names = ", ".join(f"c{i}" for i in range(inputs))
    cells = ", ".join(f"[{', '.join(row)}, 1]" for row in rows)
    return f"tables: {{t: {{{kind}: [{names}], y: y, columns: [{names}, y], rows: [{cells}]}}}}\n"


ARRAY = "variables: {k: 0, x: {over: {i: %d}, value: 1}}\n"
FAILING = "resources: {r: {over: {i: %d}, capacity: %d, failures: {up: 1, down: 1, clock: %s}}}"
DELAY = "operators: [{id: c, op: constant, value: 1}, {id: d, op: delay, theta: %s, inputs: {u: c}}]\n"
AWAITS = "processes: {p: {start: 5, steps: [until: %s]}}"
TEN = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"

TOO_MUCH = {
    "endless file": ("include: /dev/zero", "limit of 64 MB"),
    "nesting": ("note: " + "[" * 100000, "limit on nesting"),
    "brackets": ("duration: " + "(" * 100000, "nested"),
    "generations": ("{environments: {a: " * 60 + "{}" + "}}" * 60, "nested too deeply"),
    "aliases": ("note:\n- &a0 x\n" + lines("- &a$ [*a@, *a@]", 60), "aliases expand past"),
    "array": ("environments: {a: {count: 1e9}}", "past the limit"),
    "arrays": ("environments: {a: {count: 3000, environments: {b: {count: 3000}}}}", "past the limit"),
    "library array": ("units: [{id: a, template: flow_loop, count: 1e6}]", "past the limit"),
    "tables in an array": ("environments: {a: {count: 100000, tables: {t: long.csv}}}", "past the limit"),
    "templates": ("units: [{id: a, template: t40}]\ntemplates:\n  t0: {}\n"
                  + lines("  t$: {units: [{id: a, template: t@}, {id: b, template: t@}]}", 40), "past the limit"),
    "equations": ("variables: {e0: 1}\nequations:\n" + lines("  e$: abs(e@) + time", 20000), "written out"),
    "indices": ("environments: {c: {count: 10000, variables: {v: 1}, equations: {w: 'c[v].v'}}}", "written out"),
    "ports": ("operators: [{id: s, op: product, n: 1e9}]", "number of inputs"),
    "product of sets": ("sets: {a: 100000}\nvariables: {x: {over: {i: a, j: a, k: a, l: a}, value: 0}}",
                        "at most 2000000 elements"),
    "indices of an array": ("variables: {x: {value: 0, over: {" + lines("i@: 1,", 9) + "}}}", "at most 8 indices"),
    "a long expression in an array": ("parameters: {p: {over: {i: 10000}, value: %s}}" % "+".join("i" * 10000),
                                      "limit of 50000000 terms"),
    "nested reductions": (ARRAY % 2 + "equations: {e: '%s'}" % nested("sum(if(x[*] > 0, @, 0))", "x[k]", 40),
                          "limit of 50000000 terms"),
    "nested draws": (ARRAY % 2 + "processes: {p: {steps: [wait: '%s']}}"
                     % nested("sum(if(x[*] > 0, @, 0))", "uniform(0, 1)", 40), "limit of 50000000 terms"),
    "functions": ("equations: {e: f60(time)}\nfunctions:\n" + doubling("f0(x): x", "f$(x): f@(x) + f@(x + 1)"),
                  "written out"),
    "delays in functions": ("equations: {e: f60(time)}\nfunctions:\n"
                            + doubling("f0(x): delay(x, 1)", "f$(x): f@(f@(x))"), "written out"),
    "a chain of functions": ("equations: {e: f900(1)}\nfunctions:\n  f0(x): x\n" + lines("  f$(x): f@(x)", 900),
                             "nested more than 200 deep"),
    "calls": ("processes:\n" + doubling("p0: {steps: []}", "p$: {steps: [call: p@, call: p@]}"), "100000 steps"),
    "der": ("continuous:\n" + lines("  x@: {rate: der(x$)}", 30) + "  x30: {rate: 1}", "more than 20 deep"),
    "results": ("results:\n" + lines("  r@: r$", 60) + "  r60: 1", "more than 50 results"),
    "inputs of a table": (table("key", 9, ["0" * 9]), "1 to 8 columns"),
    "a grid that is mostly holes": (table("grid", 8, [str(i) * 8 for i in range(10)]), "needs every combination"),
    "look-ups on a grid": (table("grid", 8, [f"{i:08b}" for i in range(256)])
                           + "parameters: {p: {over: {i: 100000}, value: 't(%s)'}}" % ", ".join(["0.5"] * 8),
                           "limit of 50000000 terms"),
    "signals": (ARRAY % 10000 + "output: {signals: [%s]}" % ("'x[*]', " * 100000), "limit of 50000000 terms"),
    "choices of resources": ("resources: {r: {over: {i: 20000}}}\nprocesses: {p: {steps: [%s]}}"
                             % ("release: 'r[*]', " * 20000), "written out"),
    "failing units": (FAILING % (1, 1e9, "busy"), "at most 100000 units"),
    "a batch": ("stores: {s: {}}\nprocesses: {p: {start: 0, steps: [get: {store: s, count: 1e15}]}}", "to 50000000"),
    "records": ("processes:\n  p:\n    steps:\n" + lines("    - record: {r@: {a: 1}}", 201), "at most 200 records"),
    "fields of a record": ("processes:\n  p:\n    steps:\n" + lines("    - record: {r: {f@: 1}}", 1001),
                           "at most 1000 fields"),
    "runs": ("runs: 1e12", "'runs' must be"),
    "family": ("family: {plants: 1e6, histories: 1e6}", "'runs' must be"),
    "sweep": ("parameters:\n" + lines("  p@: 0", 30) + "sweep:\n" + lines("  p@: " + TEN, 30), "at most 100000"),
    "sweep of a large model": ("environments: {a: {count: 1000 + p0 + p1 + p2 + p3 + p4, variables: {v: 0}}}\n"
                               "parameters:\n"
                               + lines("  p@: 0", 5) + "sweep:\n" + lines("  p@: " + TEN, 5), "split the sweep"),
    "batches": ("duration: 1\nbatches: 1e9", "'batches' must be"),
    "bins": ("variables: {v: 0}\nstatistics: {v: {histogram: {lo: 0, hi: 1, bins: 1e9}}}", "bins must be"),
    "bins in an array": ("environments: {a: {count: 20000, variables: {v: 0},\n"
                         "  statistics: {v: {histogram: {lo: 0, hi: 1, bins: 100000}}}}}", "all histograms"),
    "batches of an array": ("duration: 1\nbatches: 10000\nenvironments: {a: {count: 20000, variables: {v: 0}}}",
                            "fewer batches"),
    "extends": ("units: [{id: u, template: t300}]\ntemplates:\n  t0: {}\n" + lines("  t$: {extends: t@}", 300),
                "extend each other"),
    "delay": ("duration: 1\n" + DELAY % "1e12", "dead time"),
    "count": ("processes: {p: {start: 0, count: 1e12, steps: []}}", "'count' must be"),
    "instant": ("processes: {p: {start: 0, steps: [loop: [wait: 0]]}}", "endless instant"),
    "endless wait for a signal": ("operators: [{id: c, op: constant, value: 1}]\n" + AWAITS % "c > 2",
                                  "nothing has happened for 100000000 ticks, since time 5; give the run a duration"),
    "endless wait for a crossing": ("continuous: {x: {initial: 0, rate: cos(time)}}\n" + AWAITS % "x > 2",
                                    "Still waiting: 1 of 'p'"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused(orrery: Command, name: str) -> None:
    orrery.write(lines("@,1", 10000), "long.csv")
    scenario, message = TOO_MUCH[name]
    assert message in run_capped(orrery, scenario, 1)


def test_unknowns_that_all_read_each_other_are_refused(orrery: Command) -> None:
    """The limit is reached at 540 MB, and under the usual cap the guard on memory would speak first."""
    scenario = "unknowns: {u: {over: {i: 20000}, zero: 'u[i] + sum(u[*] * i) - 1'}}"
    assert "written out" in run_capped(orrery, scenario, 1, megabytes=2 * MEGABYTES)


def arrivals(customer: str) -> str:
    return ("duration: 1e9\nresources: {r: {capacity: 0}}\nprocesses:\n"
            "  door: {start: 0, steps: [loop: [spawn: customer, wait: 1ms]]}\n  customer: " + customer + "\n")


def repeats(step: str) -> str:
    return "duration: 1e9\nprocesses: {p: {start: 0, steps: [loop: [%s, wait: 1ms]]}}\n" % step


LANES = "runs: 48\noperators: [{id: c, op: constant, value: 1}]\n"
LOCALS = "locals: {" + lines("v@: 0,", 2000).replace("\n", " ") + "}"
FIELDS = "fields: [" + lines("f@,", 200).replace("\n", " ") + "]"

UNBOUNDED = {
    "queue": (arrivals("{steps: [request: r]}"), "without bound"),
    "queues in lanes": (LANES + arrivals("{steps: [request: r]}"), "without bound"),
    "large frames": (LANES + arrivals("{%s, steps: [request: r]}" % LOCALS), "without bound"),
    "work": (arrivals("{locals: {x: 0}, steps: [work: {rates: {x: 1}, until: x < 0}]}"), "without bound"),
    "stores": (LANES + "stores: {s: {%s}}\n" % FIELDS + repeats("put: {store: s}"), "without bound"),
    "history": ("variables: {v: 0}\nstatistics: {v: {history: true}}\n" + repeats("set: {v: v + 1}"), "history"),
    "history of a delay": (LANES + "variables: {v: 0}\nequations: {e: 'delay(v, 1e8)'}\n" + repeats("set: {v: 1 - v}"),
                           "changes too often"),
    "units that fail by the clock": ("duration: 1\n" + FAILING % (10000, 100000, "calendar"), "memory"),
    "units that fail with use": ("duration: 1\n" + FAILING % (10000, 100000, "busy"), "memory"),
    "many operators": ("units: [{id: a, template: flow_loop, count: 8000}]", "not enough memory"),
    "many children": ("environments: {a: {count: 250000, variables: {v: 0}}}", "not enough memory"),
    "endless table": ("tables: {t: /dev/zero}", "not enough memory"),
    "delay in lanes": ("duration: 1\nruns: 192\n" + DELAY % "1.6e7", "memory"),
    "many delays": ("duration: 1\nenvironments:\n  a:\n    count: 8000\n    " + DELAY % "16000", "memory"),
    "sweep": ("environments: {a: {count: 10 + p0 + p1 + p2 + p3 + p4, variables: {v: 0}}}\nparameters:\n"
              + lines("  p@: 0", 5) + "sweep:\n" + lines("  p@: " + TEN, 5), "split the sweep"),
}


@pytest.mark.parametrize("name", UNBOUNDED)
def test_growth_ends_in_an_error_before_memory_does(orrery: Command, name: str) -> None:
    if is_sanitized(orrery):
        pytest.skip(UNDER_SANITIZERS)
    scenario, message = UNBOUNDED[name]
    assert message in run_capped(orrery, scenario, 1)


LARGE: dict[str, Callable[[int], str]] = {
    "children": lambda count: "environments:\n" + lines("  c@: {resources: {r: {capacity: 1}}}", count),
    "operators": lambda count: "operators:\n- {id: o0, op: constant, value: 1}\n"
    + lines("- {id: o$, op: first_order, tau: 5, inputs: {u: o@}}", count),
    "processes": lambda count: "processes:\n" + lines("  p@: {start: 0, steps: [tally: {t@: 1}]}", count),
    "units": lambda count: "templates: {t: {parameters: {k: 1}, variables: {v: k}}}\nunits:\n"
    + lines("- {id: u@, template: t, k: 2 * @}", count),
    "routing": lambda count: "environments:\n  c:\n    count: %d\n" % count + """\
    variables: {next: index}
    stores: {s: {}}
    processes: {p: {start: 0, steps: [put: {store: "c[next].s", value: "c[next].next"}]}}""",
    "a chain of equations": lambda count: "variables: {e0: 1}\nequations:\n" + lines("  e$: e@ + time", count),
    "doubling equations": lambda count: "variables: {e0: 0}\nequations:\n" + lines("  e$: e@ * e@", count // 20),
}


@pytest.mark.parametrize("name", LARGE)
def test_large_models_fit_under_the_caps(orrery: Command, name: str) -> None:
    run_capped(orrery, "duration: 2\noutput: {every: 1}\n" + LARGE[name](20000), 0)


def test_dense_methods_are_refused_before_memory_runs_out(orrery: Command) -> None:
    if is_sanitized(orrery):
        pytest.skip(UNDER_SANITIZERS)
    scenario = """
duration: 1
solver: {method: rk4imp}  # its matrices take 160 MB
environments:
  c:
    count: 2000
    continuous: {x: {initial: 1, rate: "if(index > 0, c[index - 1].x - x, 0)"}}
"""
    assert "too large for this method" in run_capped(orrery, scenario, 1, megabytes=220)


def test_every_limit_is_documented() -> None:
    def names(path: str) -> set[str]:
        return set(re.findall(r"ORR_MAX_\w+", (ROOT / path).read_text(encoding="utf-8")))

    assert names("include/orrery/limits.h") == names("docs/limits.md")
