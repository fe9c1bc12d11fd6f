"""Listed sweeps, and sweeps whose points share a model."""
import json
from typing import Any

import pytest
from conftest import Command
from test_outputs import contents, rows_of, write_out

PRODUCT = "duration: 1\nparameters: {s: 2, S: 5}\nresults: {product: s * S}\n"
MIXED = """
duration: 30
parameters: {gain: 1, mean: 1, decay: 1, n: 1, drawn: "uniform(1, 2)", twice: 2 * gain}
resources: {desk: {capacity: 1}}
continuous: {x: {initial: drawn, rate: level - decay * x}}
operators:
  - {id: noise, op: ou, std: 1, tau: 5}
  - {id: level, op: fopdt, K: twice, tau: 4, theta: 2, inputs: {u: noise}}
statistics: {busy: {quantiles: [0.5]}}
environments: {cell: {count: n, variables: {v: gain}}}
processes:
  p:
    start: 0
    steps: [loop: [request: desk, wait: exponential(mean), tally: {busy: x}, record: {log: {x: x}}, release: desk]]
results: {both: x.mean + gain * level.max}
"""


def products(summary: Any) -> list[float]:
    return [point["values"]["product"]["final"] for point in summary["sweep"]]


def test_listed_points_keep_what_they_leave_out(orrery: Command) -> None:
    summary = orrery.summary(PRODUCT + "sweep: [{s: 20, S: 40}, {S: 3}, {}]")
    assert products(summary) == [800, 6, 10] and summary["sweep"][1]["parameters"] == {"s": 2, "S": 3}


@pytest.mark.parametrize("text", ["s,S\n1.5,4\n3,1min\n", "\ufeffDesign\r\n\r\ns;S\r\n1,5;4\r\n3;60\r\n",
                                  ",s,S,Notes\n0,1.5,4,now\n1,3,60,\n"])
def test_a_file_lists_points(orrery: Command, text: str) -> None:
    (orrery.folder / "design.csv").write_text(text, encoding="utf-8")
    assert products(orrery.summary(PRODUCT + "sweep: design.csv")) == [6, 180]
    assert products(orrery.summary(PRODUCT + "sweep: design.csv", "--set", "s=10")) == [40, 600]
    assert products(orrery.summary(PRODUCT, "--set", "sweep=design.csv")) == [6, 180]


def test_a_title_may_differ_in_case_unless_it_names_something_else(orrery: Command) -> None:
    (orrery.folder / "design.csv").write_text("LOT,Price\n3,4\n")
    scenario = "{duration: 1, parameters: {lot: 1, price: 2}, variables: {Price: 0}, sweep: design.csv,"
    assert products(orrery.summary(scenario + " results: {product: lot * price + Price}}")) == [10]


def test_a_snapshot_holds_the_file(orrery: Command) -> None:
    (orrery.folder / "design.csv").write_text("s,S\n1,4\n3,5\n")
    orrery("run", orrery.write(PRODUCT + "sweep: design.csv"), "--until", "0.5", "--snapshot", "cut.orr")
    (orrery.folder / "design.csv").unlink()
    assert products(json.loads(orrery("resume", "cut.orr", "--json").stdout)) == [4, 15]


@pytest.mark.parametrize("text, cause", [
    ("s,S\n1,\n2,3\n", "design.csv:2"), ("s,T\n1,2\n", "cannot set 'T'"), ("s,S\n1,2\n2,many\n", "design.csv:3"),
    ("s,duration\n1,2\n\n1,2\n1,3\n2,-1\n", "design.csv:6"), ("s,s\n1,2\n", "design.csv:1"), ("s,S\n", "")])
def test_mistakes_in_a_file_have_their_place(orrery: Command, text: str, cause: str) -> None:
    (orrery.folder / "design.csv").write_text(text)
    assert cause in orrery("check", orrery.write(PRODUCT + "sweep: design.csv"), status=1).stderr


@pytest.mark.parametrize("runs", [1, 3])
def test_points_that_share_a_model_equal_those_that_are_set(orrery: Command, runs: int) -> None:
    sweep = ("sweep: {n: [1, 2], gain: [0.5, 1, 2], mean: [1, 2], decay: [0.3, 1],"
             " level.tau: [3, 5], desk.capacity: [1, 2]}")
    scenario = f"runs: {runs}\n{MIXED}"
    out = write_out(orrery, scenario + sweep, "--threads", "1")
    rows = rows_of(out / "runs.csv")
    for point in (0, 37, 95):
        own = rows[point * runs:][:runs]
        names = ("n", "gain", "mean", "decay", "level.tau", "desk.capacity")
        options = [word for name in names for word in ("--set", f"{name}={own[0][name]}")]
        alone = rows_of(write_out(orrery, scenario, *options, out=f"alone{point}") / "runs.csv")
        assert [{name: row[name] for name in alone[0]} | {"point": "0"} for row in own] == alone
    cut = write_out(orrery, scenario + sweep, "--threads", "3", "--until", "11", "--snapshot", "cut.orr", out="cut")
    orrery("resume", "cut.orr", "--out", "cut")
    assert all(contents(cut)[name] == contents(out)[name] for name in ("runs.csv", "series.csv", "log.csv"))


def test_a_value_out_of_range_is_refused_before_a_large_sweep_runs(orrery: Command) -> None:
    scenario = MIXED + f"sweep: {{level.tau: {[*range(1, 50), -1, *range(50, 99)]}}}"
    assert "level.tau=-1" in orrery("check", orrery.write(scenario), status=1).stderr


def test_a_seed_in_a_csv_file_keeps_its_digits(orrery: Command) -> None:
    scenario, seeds = 'duration: 1\nparameters: {a: "uniform(0, 1)"}\n', [str(2**60 + 1), str(2**60 + 2)]
    orrery.write("\n".join(["seed", *seeds]), "design.csv")
    swept = rows_of(write_out(orrery, scenario + "sweep: design.csv") / "runs.csv")
    assert [row["a"] for row in swept] == [
        rows_of(write_out(orrery, scenario, "--seed", seed, out=seed) / "runs.csv")[0]["a"] for seed in seeds]
