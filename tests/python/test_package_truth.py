"""The ground truth from Python is that of the command."""
import io
import json
from pathlib import Path

import pandas as pd
import pytest
from conftest import Command
from test_package_run import assert_is_file

import orrery

PLANT = """
duration: 1000
dt: 2
output: {every: 50}
units: [{id: TIC-1, template: temperature_loop}, {id: TIC-2, template: temperature_loop}]
regimes: {A: {TIC-1.sp: 60}, B: {TIC-1.sp: 70, TIC-2.sp: 75}}
plan:
  start: A
  production: {cycle: [A, B], campaign: "uniform(150, 250)", over: 60}
  maintenance: [{task: stop, target: [TIC-1, TIC-2], every: 400, duration: 70}]
interventions: [{id: bad, at: 500, target: TT-1, fault: sensor_drift}]
expect: [{id: rows, kind: stat, signal: TT-1, stat: count, window: [0, 200], at_least: 4}]
"""


def test_a_results_truth_is_the_commands(tmp_path: Path) -> None:
    command = Command(tmp_path)
    command("run", command.write(PLANT), "--runs", "2", "--view", "observed", "--out", "out")
    result = orrery.run(PLANT, runs=2)
    assert_is_file(result.timeline, tmp_path / "out/timeline.csv")
    assert_is_file(result.events, tmp_path / "out/events.csv")
    assert_is_file(result.view("observed"), tmp_path / "out/series.csv")
    assert orrery.run(PLANT, runs=2, view="observed").series.equals(result.view("observed"))
    names = json.loads((tmp_path / "out/truth.json").read_text(encoding="utf-8"))["names"]
    assert {name: dict(row) | {"causes": list(row.causes)} for name, row in result.truth.iterrows()} == names
    with pytest.raises(orrery.UsageError, match="observed"):
        result.view("raw")  # type: ignore[arg-type]


def test_a_live_run_has_its_timeline_its_plan_and_its_verdicts(tmp_path: Path) -> None:
    env, result, command = orrery.start(PLANT, timeline=True), orrery.run(PLANT), Command(tmp_path)
    env.run(100)
    assert list(env.verdicts()["status"]) == ["pending"] and list(env.timeline()["name"]) == ["A"]
    env.run(420)
    env.save(tmp_path / "state")
    printed = pd.read_csv(io.StringIO(command("plan", "state").stdout), float_precision="round_trip")
    columns = ["start", "end", "kind", "name", "targets"]
    assert env.plan()[columns].equals(printed[columns]) and env.plan(500)["start"].max() < 500 and env.time == 420
    env.run()
    assert env.timeline().equals(result.timeline.drop(columns="run"))
    assert env.verdicts().equals(result.verdicts.drop(columns="point")) and env.truth.equals(result.truth)
    assert env.rows(view="measured").equals(result.view("measured").drop(columns="run"))
    with pytest.raises(orrery.UsageError, match="timeline=True"):
        env.fork().timeline()


def test_lanes_have_verdicts_and_views() -> None:
    lanes = orrery.start(PLANT, lanes=2, rows=True)
    lanes.run(300)
    assert lanes.verdicts()[["lane", "status"]].values.tolist() == [[0, "pass"], [1, "pass"]]
    assert list(lanes.rows(view="measured").columns[1:]) == list(orrery.start(PLANT, view="measured").rows().columns)
