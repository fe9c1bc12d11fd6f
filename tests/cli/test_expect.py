"""The checks of `expect`, against figures that are worked out from the rows or in closed form."""
import json
import math
import statistics
from typing import Any

import pytest
from conftest import Command
from test_outputs import rows_of

NOISY = """
duration: 400
runs: 4
parameters: {size: 3}
continuous: {level: {initial: 0, rate: (x - level) / 20}}
equations: {twice: 2 * level}
operators:
  - {id: x, op: ou, mean: 1, std: 2, tau: 5}
  - {id: seen, op: gate, inputs: {u: x, open: x > 0}}
  - {id: sp, op: schedule, value: 1}
  - {id: C, op: pid, Kc: 1, lo: 0, hi: 2 + 0.1 * x, may_saturate: true, inputs: {pv: x, sp: sp}}
  - {id: D, op: pid, Kc: 1, lo: 0, hi: 2, may_saturate: true, inputs: {pv: x, sp: sp}}
interventions: [{at: 200, target: x.mean, value: -size}]
"""
FIGURES: dict[str, Any] = {"mean": statistics.fmean, "std": statistics.pstdev, "min": min, "max": max, "count": len}
CHECKS = NOISY + "expect:\n" + "".join(
    f"  - {{id: {name}.{stat}, kind: stat, signal: {name}, stat: {stat}, window: [50, 150], at_most: 1e9, lane: 2}}\n"
    for name in ("seen", "twice") for stat in FIGURES) + """\
  - {id: down, kind: shift, signal: x, before: [0, 200], after: [200, 400], at_most: 0, lane: 1}
  - {id: size, kind: shift, signal: x, before: [0, 200], after: [200, 400], absolute: true, at_least: 0}
  - {id: live, kind: saturation, loop: C, at_most: 1, lane: 3}
  - {id: fixed, kind: saturation, loop: D, at_most: 1, window: [100, 300], lane: 3}
"""
# The error of this loop falls by a tenth on each step.
LOOP = """
duration: 300
operators:
  - {id: sp, op: schedule, value: 0}
  - {id: C, op: pid, Kc: 0.1, lo: -100, inputs: {pv: y, sp: sp}}
  - {id: y, op: integrator, inputs: {u: C}}
output: {every: 100, signals: [sp]}
"""
PLANT = """
duration: 3h
units: [{id: TIC-1, template: temperature_loop, tau: 100, theta: 10, Ti: 100}, {id: FIC-2, template: flow_loop}]
regimes: {A: {TIC-1.sp: 60, FIC-2.sp: 50}, B: {TIC-1.sp: 70, FIC-2.sp: 50}}
plan: {production: {cycle: [A, B], campaign: 2000, over: 500}}
"""


def verdicts(summary: Any) -> dict[str, Any]:
    return {each["id"]: each for each in summary["expect"]}


def test_figures_are_those_of_the_rows(orrery: Command) -> None:
    found = verdicts(orrery.summary(CHECKS, "--out", "out"))
    rows = rows_of(orrery.folder / "out/series.csv")

    def column(name: str, run: int, start: float, end: float) -> list[float]:
        return [float(row[name]) for row in rows
                if row["run"] == str(run) and start <= float(row["time"]) < end and row[name]]

    for name in ("seen", "twice"):
        for stat, figure in FIGURES.items():
            assert found[f"{name}.{stat}"]["value"] == pytest.approx(figure(column(name, 2, 50, 150)), 1e-12)
    assert 0 < found["seen.count"]["value"] < 100
    shifts = [statistics.fmean(column("x", run, 200, 400)) - statistics.fmean(column("x", run, 0, 200))
              for run in range(4)]
    assert found["down"]["value"] == pytest.approx(shifts[1], 1e-12)
    assert (found["size"]["least"], found["size"]["greatest"]) == pytest.approx((-max(shifts), -min(shifts)), 1e-12)
    live = [u in (0, 2 + 0.1 * x) for u, x in zip(column("C", 3, 0, 400), column("x", 3, 0, 400))]
    assert found["live"]["value"] == pytest.approx(statistics.fmean(live))
    assert found["fixed"]["value"] == pytest.approx(statistics.fmean(u in (0, 2) for u in column("D", 3, 100, 300)))
    assert {each["status"] for each in found.values()} == {"pass"}


def test_verdicts_do_not_depend_on_the_columns_the_threads_or_a_pause(orrery: Command) -> None:
    whole = orrery.summary(CHECKS, "--out", "out")
    assert orrery.summary(CHECKS, "--set", "output.signals=[sp]", "--threads", "1")["expect"] == whole["expect"]
    paused = verdicts(orrery.summary(CHECKS, "--until", "175.5", "--snapshot", "state"))
    assert (paused["seen.mean"], paused["down"]["status"]) == (verdicts(whole)["seen.mean"], "pending")
    assert json.loads(orrery("resume", "state", "--json").stdout)["expect"] == whole["expect"]
    assert orrery.summary(NOISY)["values"] == whole["values"]


def test_a_failure_names_its_run_and_sets_the_exit_status(orrery: Command) -> None:
    scenario = """
duration: 10
runs: 5
variables: {v: 0}
interventions: [{at: 5, target: v, value: 8, lanes: [2, 4]}]
expect: [{id: low, kind: stat, signal: v, stat: mean, at_most: 1}]
"""
    table = orrery("run", orrery.write(scenario), "--out", "out", status=3).stdout
    assert "fail    low: mean of v is 4 (1000 rows); wanted at most 1; in run 2, and 2 of 5 runs failed" in table
    found, = json.loads((orrery.folder / "out/summary.json").read_text())["expect"]
    assert [found[key] for key in ("status", "run", "value", "runs", "failed", "least")] == ["fail", 2, 4, 5, 2, 0]
    orrery("run", "model.yaml", "--run", "3")


def test_each_point_of_a_sweep_is_judged(orrery: Command) -> None:
    found = orrery.summary("""
duration: 10
parameters: {p: 0}
variables: {v: p}
sweep: {p: [1, 2, 3]}
expect: [{kind: stat, signal: v, stat: max, at_most: 2}]
""", status=3)["expect"]
    assert [(each["point"], each["status"]) for each in found] == [(0, "pass"), (1, "pass"), (2, "fail")]


def test_a_model_with_no_duration_has_a_row_for_each_instant(orrery: Command) -> None:
    found, = orrery.summary("""
variables: {n: 0}
processes: {p: {start: 0, steps: [{repeat: 4, do: [wait: 1, set: {n: n + 1}]}]}}
expect: [{kind: stat, signal: n, stat: mean, at_least: 0}]
""")["expect"]
    assert (found["value"], found["count"]) == (2, 5)


@pytest.mark.parametrize("check, options, status", [
    ("window: [500, 600]", [], "fail"), ("lane: 4", [], "fail"), ("lane: 3", ["--run", "1"], "skipped")])
def test_nothing_to_judge_is_no_pass(orrery: Command, check: str, options: list[str], status: str) -> None:
    scenario = NOISY + f"expect: [{{kind: stat, signal: x, stat: max, at_most: 1e9, {check}}}]"
    assert orrery.summary(scenario, *options, status=3 * (status == "fail"))["expect"][0]["status"] == status


@pytest.mark.parametrize("band, written", [(0.01, ""), (0.2, ", band: 2")])
def test_the_settling_time_of_a_geometric_response(orrery: Command, band: float, written: str) -> None:
    steps = math.ceil(math.log(band) / math.log(0.9))
    scenario = LOOP + "interventions: [{at: 20, target: sp, value: 10}]\nexpect:\n" + "".join(
        f"  - {{kind: settles, within: {within}, hold: {hold}{written}}}\n"
        for within, hold in [(steps, 50), (steps - 1, 50), (steps, 500)])
    found = orrery.summary(scenario, status=3)["expect"]
    assert [(each["status"], each["value"]) for each in found] == [("pass", steps), ("fail", steps), ("fail", None)]
    orrery("run", "model.yaml", "--until", "30.5", "--snapshot", "state")
    assert json.loads(orrery("resume", "state", "--json", status=3).stdout)["expect"] == found


def test_a_loop_that_never_settles_fails(orrery: Command) -> None:
    scenario = LOOP + "interventions: [{at: 20, target: C.Kc, value: 0}, {at: 20, target: sp, value: 10}]\n"
    found, = orrery.summary(scenario + "expect: [{kind: settles, loop: C, within: 50}]", status=3)["expect"]
    assert "did not settle" in found["evidence"]


def test_settling_after_a_transition(orrery: Command) -> None:
    found = verdicts(orrery.summary(PLANT + """expect:
  - {id: up, kind: settles, transition: A->B, loop: TIC-1, within: 1h}
  - {id: moved, kind: settles, transition: A -> B, within: 1h}
  - {id: down, kind: settles, transition: B->A, within: 1h, band: 0.3}
  - {id: still, kind: settles, transition: A->B, loop: FIC-2, within: 0, band: 5}
""", "--out", "out"))
    cv = [float(row["TIC-1.cv"]) for row in rows_of(orrery.folder / "out/series.csv")]

    def settling(start: int, goal: float, band: float) -> int:
        return next(t for t in range(2500) if all(abs(v - goal) <= band for v in cv[start + t:start + t + 601]))

    up = max(settling(start, 70, 0.7) for start in (2000, 7000))
    assert [(found[name]["value"], found[name]["count"]) for name in ("up", "moved", "still")] == [
        (up, 2), (up, 2), (0, 2)]
    assert found["down"]["value"] == max(settling(start, 60, 0.3) for start in (4500, 9500))


@pytest.mark.parametrize("check, message", [
    ("kind: visible", "visible"),
    ("kind: feasible", "feasible"),
    ("kind: stat, signal: TT-1, stat: mean", "needs a bound"),
    ("kind: stat, signal: TT-9, stat: mean, at_most: 1", "TT-9"),
    ("kind: stat, stat: mean, at_most: 1", "needs 'signal'"),
    ("kind: stat, signal: TT-1, stat: mean, at_most: 1, window: [5, 2]", "must be [from, to]"),
    ("kind: stat, signal: TT-1, stat: mean, at_most: 1, at_least: 2", "cannot pass"),
    ("kind: stat, signal: TT-1, stat: mean, at_most: 1, hold: 2", "takes no 'hold'"),
    ("kind: saturation, loop: TIC-2, at_most: 1", "there is no loop 'TIC-2'"),
    ("kind: settles, transition: A->C, within: 1", "is no transition"),
    ("kind: settles, within: -1", "0 or more"),
])
def test_a_bad_check_is_refused(orrery: Command, check: str, message: str) -> None:
    assert message in orrery("check", orrery.write(PLANT + f"expect: [{{{check}}}]"), status=1).stderr


def test_a_response_that_keeps_swinging_has_no_settling_time(orrery: Command) -> None:
    summary = orrery.summary("""
duration: 100
init: none
operators:
  - {id: sp, op: schedule, value: 0}
  - {id: y, op: expression, value: sin(time / 5) + 1}
  - {id: c, op: pid, inputs: {pv: y, sp: sp}}
interventions: [{at: 1, target: sp, value: 1}]
expect: [{id: calm, kind: settles, loop: c, within: 10, band: 0.9, hold: 50}]
""", status=3)
    assert "did not settle" in verdicts(summary)["calm"]["evidence"]
