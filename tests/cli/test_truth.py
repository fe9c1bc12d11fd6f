"""Views, the labels of events, the timeline and the plan ahead, against a schedule that is worked out here."""
import csv
import json
import math
import random
from typing import Any

import pytest
from conftest import Command
from test_outputs import rows_of

VIEWED = """
duration: 5
units: [{id: LIC-1, template: level_loop}]
custom:
  - {id: sp, op: schedule}
  - {id: y, op: first_order, tau: 9, inputs: {u: C}}
  - {id: slow, op: lag, tau: 1, inputs: {u: y}}
  - {id: meter, op: white_noise, std: 1, inputs: {u: slow}}
  - {id: C, op: pid, inputs: {pv: meter, sp: sp}}
"""
PLANT = """
duration: 1000
dt: 2
units: [{id: TIC-1, template: temperature_loop}, {id: TIC-2, template: temperature_loop}]
regimes: {A: {TIC-1.sp: 60}, B: {TIC-1.sp: 70, TIC-2.sp: 75}, C: {TIC-2.sp: 65}}
"""
TARGETS = {"A": "TIC-1.sp", "B": "TIC-1.sp TIC-2.sp", "C": "TIC-2.sp"}
Row = tuple[float, float, str, str, str]


def timeline_of(rows: Any, run: int = 0) -> list[Row]:
    return sorted((float(row["start"]), float(row["end"]), row["kind"], row["name"], row["targets"])
                  for row in rows if row["run"] == str(run))


def test_the_views(orrery: Command) -> None:
    def columns(*options: str) -> set[str]:
        orrery("run", orrery.write(VIEWED), "--out", "out", "--force", *options)
        return set(rows_of(orrery.folder / "out/series.csv")[0]) - {"run", "time"}

    assert columns("--view", "measured") == {"LT-1", "meter"}
    assert columns("--view", "observed") == {"LT-1", "meter", "sp", "C", "LIC-1.sp", "LIC-1.mode", "LIC-1.out"}
    assert columns("--view", "true") == columns() - {"LT-1", "meter", "slow"}
    names = json.loads((orrery.folder / "out/truth.json").read_text())["names"]
    assert [names[name]["level"] for name in ("LT-1", "slow", "y", "LIC-1.outflow", "LIC-1.sensor.noisy")] == [
        "measured", "internal", "true", "true", "internal"]
    orrery("run", "model.yaml", "--view", "raw", status=2)


def test_events_have_ids_labels_and_ticks(orrery: Command) -> None:
    orrery("run", orrery.write(PLANT + """
interventions:
  - {at: 3, target: TIC-2.sp, value: 70, over: 10}
  - {id: bad, at: 8, target: TT-1, fault: sensor_drift}
plan:
  start: A
  production: [{id: up, at: 11, to: B, over: 20}]
  maintenance: [{task: stop, target: TIC-2, at: 40, duration: 7}]
"""), "--out", "out")
    keys = ("id", "time", "tick", "label", "origin", "duration")
    assert [[row[key] for key in keys] for row in rows_of(orrery.folder / "out/events.csv") if row["label"]] == [
        ["interventions[0]", "3", "2", "planned", "intervention", "10"],
        ["bad", "8", "4", "fault:sensor_drift", "fault", "86400"],
        ["up", "11", "6", "transition:A->B", "plan", "20"],
        ["maintenance.TIC-2.stop", "40", "20", "maintenance:stop", "maintenance", "7"]]


def random_plan(seed: int) -> tuple[str, list[Row]]:
    draw = random.Random(seed)
    if seed % 2:
        campaign, over = draw.randrange(50, 200), draw.randrange(60)
        changes = [(at, "BCA"[i % 3], over) for i, at in enumerate(range(campaign, 1000, campaign + over))]
        production = f"{{cycle: [A, B, C], campaign: {campaign}, over: {over}}}"
    else:
        changes = [(at, draw.choice("ABC"), draw.randrange(200)) for at in sorted(draw.sample(range(1, 1000), 6))]
        production = json.dumps([{"at": at, "to": to, "over": over} for at, to, over in changes])
    rows: list[Row] = []
    regime, since = "A", 0
    ends: list[float] = [change[0] for change in changes[1:]]
    for (at, to, over), later in zip(changes, [*ends, math.inf]):
        rows += [(since, at, "regime", regime, TARGETS[regime])] * (since < at)
        rows.append((at, min(at + over, later), "transition", f"{regime}->{to}", TARGETS[to]))
        regime, since = to, at + over
    rows += [(since, 1000, "regime", regime, TARGETS[regime])] * (since < 1000)
    every, stop, clean = draw.randrange(100, 400), draw.randrange(1, 150), draw.randrange(1000)
    rows += [(at, at + stop, "task", "stop", "TIC-1 TIC-2") for at in range(every, 1000, every)]
    rows.append((clean, clean + 30, "task", "clean", "TIC-1"))
    faults = [(draw.randrange(1000), draw.randrange(300)) for _ in range(3)]
    rows += [(at, at + over, "fault", "fouling", "TIC-1") for at, over in faults]
    return PLANT + f"""runs: 2
plan:
  start: A
  production: {production}
  maintenance:
    - {{task: stop, target: [TIC-1, TIC-2], every: {every}, duration: {stop}}}
    - {{task: clean, target: TIC-1, at: {clean}, duration: 30}}
interventions: {json.dumps([{"at": at, "target": "TIC-1", "fault": "fouling", "over": over} for at, over in faults])}
""", sorted(rows)


@pytest.mark.parametrize("seed", range(12))
def test_the_timeline_of_a_random_plan(orrery: Command, seed: int) -> None:
    scenario, expected = random_plan(seed)
    orrery("run", orrery.write(scenario), "--out", "whole")
    assert [timeline_of(rows_of(orrery.folder / "whole/timeline.csv"), run) for run in (0, 1)] == [expected] * 2
    orrery("run", "model.yaml", "--out", "parts", "--until", "451", "--snapshot", "state")
    ahead = timeline_of(csv.DictReader(orrery("plan", "state").stdout.splitlines()), 1)
    rest = sorted((max(row[0], 451), *row[1:]) for row in expected if row[1] > 451 or row[0] >= 451)
    assert ahead == [row for row in rest if row[2] != "fault"]
    orrery("resume", "state", "--out", "rest")
    assert timeline_of(rows_of(orrery.folder / "rest/timeline.csv")) == rest
    orrery("resume", "state", "--out", "parts")
    assert (orrery.folder / "parts/timeline.csv").read_text() == (orrery.folder / "whole/timeline.csv").read_text()


def test_a_drawn_duration_is_the_one_that_was_used(orrery: Command) -> None:
    orrery("run", orrery.write(PLANT + """processes:
  crew: {start: 10, steps: [task: {name: stop, target: TIC-1, duration: "uniform(5, 50)"}]}
"""), "--out", "out")
    (start, end, *_), = timeline_of(rows_of(orrery.folder / "out/timeline.csv"))
    events = rows_of(orrery.folder / "out/events.csv")
    assert [float(row["time"]) for row in events if row["target"] == "TIC-1.mode"] == [start, end]


def test_the_plan_ahead_starts_in_the_present_regime(orrery: Command) -> None:
    orrery("run", orrery.write(PLANT + "plan: {start: A, production: [{at: 10, to: C}]}"), "--until", "100",
           "--snapshot", "state")
    assert timeline_of(csv.DictReader(orrery("plan", "state", "--until", "300").stdout.splitlines())) == [
        (100, 300, "regime", "C", "TIC-2.sp")]
    assert "--until" in orrery("plan", orrery.write("variables: {x: 1}"), status=1).stderr
