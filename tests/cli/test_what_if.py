"""Branches from a snapshot, starts from one, linear models and checks, through the command."""
import json
import math
from typing import Any

import pytest
from conftest import Command
from test_outputs import rows_of

PLANT = """
duration: 100
runs: 3
variables: {feed: 1}
continuous: {level: {guess: 1, rate: (valve - level) / 10}}
equations: {twice: 2 * level}
operators:
  - {id: noise, op: ou, std: 0.1, tau: 5}
  - {id: valve, op: fopdt, tau: 3, theta: 2, inputs: {u: feed + noise}}
resources: {desk: {capacity: 1}}
processes:
  door: {start: 0, steps: [loop: [wait: exponential(3), spawn: job]]}
  job: {steps: [request: desk, wait: exponential(1) * feed, tally: {seen: level}]}
output: {every: 1, signals: [level]}
"""
TANK = "duration: 10\nvariables: {feed: 1}\ncontinuous: {level: {initial: 0, rate: (feed - level) / 10}}\n"


def resumed(orrery: Command, *options: str) -> Any:
    return json.loads(orrery("resume", "state", "--json", *options).stdout)


def assert_same_means(found: Any, expected: Any, *names: str) -> None:
    for name in names:
        assert found["across"][name]["mean"]["mean"] == pytest.approx(expected["across"][name]["mean"]["mean"], 1e-7)


def test_a_change_is_an_intervention_at_the_time_of_the_snapshot(orrery: Command) -> None:
    planned = orrery.summary(PLANT + "interventions: [{at: 40, target: feed, value: 2}, "
                             "{at: 40, target: valve.K, value: 3}]", "--set", "duration=150")
    orrery("run", orrery.write(PLANT), "--until", "40", "--snapshot", "state")
    branch = resumed(orrery, "--change", "feed=2", "--change", "valve.K = 1 + 2", "--set", "duration=150")
    assert branch["time"] == 150
    assert_same_means(branch, planned, "level", "seen", "desk.busy")


def test_a_change_is_made_once_and_outlasts_another_snapshot(orrery: Command) -> None:
    orrery("run", orrery.write(TANK), "--until", "2", "--snapshot", "state")
    orrery("resume", "state", "--change", "level=5", "--until", "4", "--snapshot", "state", "--out", "out")
    assert [(row["time"], row["target"], row["new"]) for row in rows_of(orrery.folder / "out/events.csv")] == [
        ("2", "level", "5")]
    assert resumed(orrery)["values"]["level"]["final"] == pytest.approx(1 + 4 * math.exp(-0.8), 1e-7)


def test_other_output_is_recorded_from_the_snapshot_on(orrery: Command) -> None:
    settings = ("--set", "output.every=5", "--set", "output.signals=[twice, valve]")
    orrery("run", orrery.write(PLANT), "--out", "whole", *settings)
    orrery("run", "model.yaml", "--until", "40", "--snapshot", "state")
    orrery("resume", "state", "--out", "rest", *settings)
    expected = [row for row in rows_of(orrery.folder / "whole/series.csv") if float(row["time"]) >= 40]
    found = rows_of(orrery.folder / "rest/series.csv")
    assert [(row["run"], row["time"], row["valve"]) for row in found] == [
        (row["run"], row["time"], row["valve"]) for row in expected]
    assert [float(row["twice"]) for row in found] == pytest.approx([float(row["twice"]) for row in expected], 1e-7)


def test_names_that_are_no_longer_recorded_leave_the_results(orrery: Command) -> None:
    setting = ("--set", "output.signals=[twice]")
    whole = orrery.summary(PLANT, *setting)
    orrery("run", "model.yaml", "--until", "40", "--snapshot", "state")
    assert list(resumed(orrery, *setting)["across"]) == list(whole["across"])
    orrery("run", "model.yaml", "--set", "batches=4", "--until", "40", "--snapshot", "state", "--force")
    assert "same `output.signals`" in orrery("resume", "state", *setting, status=1).stderr


@pytest.mark.parametrize("signals, means", [
    ("[b]", {"b": 18}), ("[a, b]", {"a": 21, "b": 18}), ("[a, timed]", {"a": 21, "timed": 15}), ("[x]", {})])
def test_equations_that_change_at_events_keep_their_own_statistics(
        orrery: Command, signals: str, means: dict[str, float]) -> None:
    scenario = """
duration: 20
variables: {x: 1}
equations: {a: 2 * x, b: x + 2.5, timed: time}
processes: {p: {start: 0, steps: [loop: [wait: 1, set: {x: x + 1}]]}}
output: {signals: [a]}
"""
    orrery("run", orrery.write(scenario), "--until", "10", "--snapshot", "state")
    values = resumed(orrery, "--set", f"output.signals={signals}")["values"]
    assert {name: values[name]["mean"] for name in values if name != "x"} == pytest.approx(means)


def test_a_lone_run_goes_on_past_its_end(orrery: Command) -> None:
    lone = PLANT.replace("runs: 3", "")
    whole = orrery.summary(lone, "--set", "duration=300", "--seed", "7")
    orrery("run", "model.yaml", "--seed", "7", "--snapshot", "state")
    assert_same_means(resumed(orrery, "--set", "duration=300"), whole, "level", "seen", "desk.busy")
    assert resumed(orrery)["time"] == 100


@pytest.mark.parametrize("before, after, message", [
    ((), ("--change", "feed=2"), "0 of 3 runs are paused"),
    (("--until", "40"), ("--change", "fed=2"), "feed"),
    (("--until", "40"), ("--change", "feed=much"), "needs a number"),
    (("--until", "40"), ("--set", "duration=30"), "must not be before"),
    (("--until", "40"), ("--set", "feed=2"), "--change"),
    (("--until", "40", "--set", "batches=4"), ("--set", "duration=200"), "same duration"),
])
def test_what_cannot_be_changed_is_refused(orrery: Command, before: list[str], after: list[str], message: str) -> None:
    orrery("run", orrery.write(PLANT), "--snapshot", "state", *before)
    assert message in orrery("resume", "state", *after, status=1).stderr


def test_a_chain_of_runs_each_starts_from_the_last_and_does_not_grow(orrery: Command) -> None:
    orrery("run", orrery.write(TANK), "--snapshot", "state")
    sizes = []
    for link in range(2, 6):
        summary = orrery.summary(TANK + "init: {from: state}", "--snapshot", "state", "--force")
        assert summary["values"]["level"]["final"] == pytest.approx(1 - math.exp(-link), 1e-7)
        sizes.append((orrery.folder / "state").stat().st_size)
    assert max(sizes) < 1.1 * sizes[0]


def test_a_saved_run_hands_over_its_waits_and_needs_its_file_no_more(orrery: Command) -> None:
    shop = ("resources: {mill: {capacity: 1}}\n"
            "processes: {job: {start: 0, count: 2, steps: [request: mill, wait: 30, tally: {done: time}]}}\n")
    orrery("run", orrery.write(shop + "duration: 100\nvariables: {old: 4}"), "--until", "10", "--snapshot", "first")
    later = shop + "duration: 100\nvariables: {new: 0}\ninit: {from: {file: first, map: {new: 2 * old}}}"
    orrery("run", orrery.write(later), "--until", "5", "--snapshot", "state", "--out", "out")
    (orrery.folder / "first").unlink()
    values = resumed(orrery)["values"]
    assert (values["done"]["min"], values["done"]["max"], values["new"]["final"]) == (20, 50, 8)


def test_a_start_keeps_what_is_set_and_has_its_own_noise(orrery: Command) -> None:
    model = TANK + "processes: {p: {start: 0, steps: [loop: [tally: {drawn: 'uniform(0, 1)'}, wait: 1]]}}\n"
    first = orrery.summary(model, "--snapshot", "state")["values"]
    later = orrery.summary(model + "init: {from: state}", "--set", "feed=9")["values"]
    assert later["feed"]["final"] == 9 and later["level"]["min"] == first["level"]["final"]
    assert later["drawn"]["max"] != first["drawn"]["max"]
    points = orrery.summary(model + "init: {from: state}\nsweep: {feed: [3, 5]}")["sweep"]
    assert [point["values"]["feed"]["final"] for point in points] == [3, 5]


def test_a_start_names_what_is_wrong_with_its_snapshot(orrery: Command) -> None:
    orrery("run", orrery.write(PLANT), "--until", "40", "--snapshot", "state")
    for name, message in ("state", "one run"), ("nowhere", "No such file"), ("model.yaml", "not an Orrery snapshot"):
        complaint = orrery("run", orrery.write(f"init: {{from: {name}}}\n" + TANK), status=1).stderr
        assert message in complaint and "model.yaml:1:" in complaint


def test_a_linear_model_is_taken_at_the_start_or_at_a_snapshot(orrery: Command) -> None:
    orrery.write("duration: 1\ncontinuous: {x: {initial: 1, rate: u - x^2}}\nvariables: {u: 0}")
    ends = ("--inputs", "u", "--outputs", "x")
    model = json.loads(orrery("linearize", "model.yaml", "--json", *ends).stdout)
    assert [model[key] for key in ("states", "A", "B", "C", "D")] == [["x"], [[-2]], [[1]], [[1]], [[0]]]
    orrery("run", "model.yaml", "--snapshot", "state")
    assert json.loads(orrery("linearize", "state", "--json", *ends).stdout)["A"][0][0] == pytest.approx(-1, 1e-7)
    text = orrery("linearize", "model.yaml", *ends).stdout
    assert "time constant 0.5 s" in text and "x is moving" in text and text.split()[-3:] == ["u", "x", "0.5"]


def test_check_gives_errors_and_warnings_as_json(orrery: Command) -> None:
    orrery.write(TANK + "interventions: [{at: 20, target: feed, value: 2}]")
    found = json.loads(orrery("check", "model.yaml", "--json").stdout)
    assert found["ok"] and [warning["line"] for warning in found["warnings"]] == [4]
    assert "model.yaml:4:" in orrery("check", "model.yaml").stdout
    found = json.loads(orrery("check", orrery.write(TANK + "equations: {e: levle}"), "--json", status=1).stdout)
    assert not found["ok"] and "levle" in found["errors"][0]["message"]
