"""How often each way to get an interval holds the true value. As a program, prints the manual's table."""
import json
import math
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

sys.path.append(str(Path(__file__).parent.parent))
from conftest import Command  # noqa: E402

QUEUE = """
resources: {{desk: {{capacity: 1}}}}
processes:
  source: {{start: 0, steps: [loop: [wait: exponential(1), spawn: customer]]}}
  customer:
    locals: {{arrived: time}}
    steps: [request: desk, tally: {{x: time - arrived}}, wait: exponential({load})]
"""


class Case(NamedTuple):
    model: str
    settings: str
    text: str
    truth: float  # of the mean of x; NaN if there is none
    least_given: float  # the share of seeds that must get an interval
    quick: bool = True
    p: float | None = None  # the truth is of this quantile instead


def queue(load: float, settings: str, least_given: float, quick: bool = True) -> Case:
    truth = load**2 / (1 - load) if load < 1 else float("nan")
    return Case(f"load {load}", settings, QUEUE.format(load=load), truth, least_given, quick)


def signal(name: str, value: str, settings: str, least_given: float, quick: bool = True) -> Case:
    text = f"processes: {{p: {{start: 0, steps: [loop: [tally: {{x: '{value} + normal(0, 1)'}}, wait: 1]]}}}}"
    return Case(name, settings, text, 0, least_given, quick)


def plants(settings: str) -> Case:
    text = "parameters: {k: 'normal(0, 1)'}\nprocesses: {p: {start: 0, steps: [tally: {x: 'k + normal(0, 1)'}]}}"
    return Case("drawn", settings, text, 0, 1)


def quantile(case: Case, p: float, truth: float) -> Case:
    return case._replace(model=f"{case.model}, {100 * p:g} % quantile", truth=truth, p=p,
                         text=f"{case.text}\nstatistics: {{x: {{quantiles: [{p}]}}}}")


def wait_quantile(load: float, p: float, settings: str, quick: bool = True) -> Case:
    return quantile(queue(load, settings, 1, quick), p, math.log(load / (1 - p)) * load / (1 - load))


AUTO = "warmup: auto; duration: "
TWO_PERCENT = "; precision: {of: x, relative: 0.02}"
CASES = [
    queue(0.5, "warmup: 100; duration: 2000; runs: 10", 1),
    queue(0.9, "warmup: 2000; duration: 10000; runs: 20", 1, quick=False),
    queue(0.9, "warmup: 2000; duration: 4000; runs: 5", 1, quick=False),
    queue(0.5, AUTO + "2000; runs: 5", 0.98),
    queue(0.5, AUTO + "1000" + TWO_PERCENT, 0.98, quick=False),
    queue(0.9, AUTO + "500" + TWO_PERCENT, 0),
    queue(0.9, AUTO + "2000" + TWO_PERCENT, 0),
    queue(0.9, AUTO + "4000; runs: 20", 0, quick=False),
    queue(0.9, AUTO + "10000; precision: {of: x, relative: 0.05}", 0.9, quick=False),
    queue(1.02, AUTO + "2000; runs: 5", 0),
    signal("brief", "0.2 * exp(-time / 30)", AUTO + "1000; runs: 100", 0.98),
    signal("fading", "0.1 * exp(-time / 100)", AUTO + "1000; runs: 100", 0, quick=False),
    signal("slow", "0.05 * exp(-time / 300)", AUTO + "1000; runs: 100", 0, quick=False),
    queue(0.5, "batches: 20; duration: 20000", 0.98),
    queue(0.9, "batches: 20; duration: 5000", 0),
    queue(0.9, "batches: 20; duration: 20000", 0, quick=False),
    queue(0.9, "batches: 20; duration: 100000", 0.9, quick=False),
    signal("cycle", "3 * sin(2 * pi * time / 240)", "batches: 20; duration: 4800", 0.9),
    plants("family: {plants: 8, histories: 25}"),
    plants("runs: 200; parameter_keys: 61 * floor(run / 25)"),
    plants("runs: 1000; parameter_keys: 61 * floor(run / 5)"),
    plants("runs: 100; parameter_keys: floor(run / 10); noise_keys: mod(run, 10)"),
    plants("runs: 100; parameter_keys: run; noise_keys: mod(run, 10)"),
    wait_quantile(0.5, 0.95, "warmup: 100; duration: 2000; runs: 10"),
    wait_quantile(0.5, 0.99, "warmup: 100; duration: 300; runs: 200", quick=False),
    wait_quantile(0.9, 0.5, "warmup: 2000; duration: 10000; runs: 20", quick=False),
    wait_quantile(0.9, 0.95, "warmup: 2000; duration: 10000; runs: 20", quick=False),
    wait_quantile(0.9, 0.95, "warmup: 2000; duration: 4000; runs: 5", quick=False),
    quantile(signal("noise", "0", "duration: 1; runs: 20", 1), 0.9, 1.2815516),
    quantile(signal("noise", "0", "duration: 3; runs: 100", 1), 0.5, 0),
    quantile(signal("noise", "0", "duration: 10000; runs: 20", 1, quick=False), 0.95, 1.6448536),
    quantile(plants("family: {plants: 8, histories: 25}"), 0.9, 1.2815516 * math.sqrt(2))._replace(least_given=0),
]


def measure(orrery: Command, case: Case, seeds: int) -> tuple[int, int]:
    """How many seeds get an interval, and how many of those are wrong. The others must say why not."""
    name = orrery.write(case.settings.replace("; ", "\n") + "\n" + case.text)
    given = wrong = 0
    for seed in range(seeds):
        summary = json.loads(orrery("run", name, "--json", "--seed", str(seed)).stdout)
        low, high = summary["values"]["x"].get("batches", summary["across"]["x"]["mean"])["ci95"]
        if case.p:
            low, high = summary["distributions"]["x"]["quantiles_ci95"][str(case.p)]
            given += low is not None or high is not None
            wrong += (low is not None and low > case.truth) or (high is not None and high < case.truth)
        elif low is None:
            assert "too short" in summary["caveats"]
        else:
            given += 1
            wrong += not low <= case.truth <= high
    return given, wrong


@pytest.mark.parametrize("case", [case for case in CASES if case.quick], ids=lambda case: " ".join(case[:2]))
def test_an_interval_is_right_or_withheld(orrery: Command, case: Case) -> None:
    given, wrong = measure(orrery, case, 100)
    assert given >= 100 * case.least_given and wrong <= 10


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for each in CASES:
            count = int(sys.argv[1])
            intervals, misses = measure(Command(Path(folder)), each, count)
            settings = ", ".join(f"`{setting}`" for setting in each.settings.split("; "))
            shares = " | ".join(f"{100 * n / count:.1f}" for n in (intervals - misses, count - intervals, misses))
            print(f"| {each.model} | {settings} | {shares} |", flush=True)
