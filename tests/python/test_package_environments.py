"""Live environments and lanes."""
import datetime
import math
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import ROOT

import orrery

REACTOR = ROOT / "tests/bench/workloads/reactor.yaml"
TANK = """
duration: 100
output: {every: 1}
parameters: {tau: 10}
variables: {feed: 0}
continuous: {level: {initial: 0, rate: (feed - level) / tau}}
"""
CLOCK = """
variables: {n: 0}
processes: {p: {start: 0, steps: [{repeat: 5, do: [wait: exponential(1), set: {n: n + 1}]}]}}
"""


def test_running_until_a_time_or_a_condition() -> None:
    env = orrery.start(TANK)
    assert env.run(datetime.timedelta(seconds=5)) == "paused" and env.time == env["time"] == 5
    env["feed"] = 2
    assert env.run("level >= 1", limit="6s") == "paused" and env.time == 6
    assert env.run(until="level >= 1") == "met" and env.time == pytest.approx(5 + 10 * math.log(2), rel=1e-5)
    assert env.run("1 min") == "paused" and env.time == 60
    assert env.run("level > 3") == "finished" and env.time == env.duration == 100
    assert env.statistics("feed")["mean"] == pytest.approx(1.9)
    assert "level" in env and "levle" not in env


def test_conditions_on_arrays_unknowns_and_delays() -> None:
    env = orrery.start("""
        duration: 9
        sets: {kind: [slow, fast]}
        continuous: {x: {over: kind, initial: 0, rate: 1 + kind}}
        unknowns: {root: {guess: 1, zero: "root^3 - 1 - x[fast]"}}
        equations: {late: "delay(x[slow], 2)"}
    """)
    for condition, time in {"x[fast] > 1": 0.5, "sum(x[*]) > 6": 2, "root > 2": 3.5, "late > 3": 5}.items():
        assert env.run(condition) == "met" and env.time == pytest.approx(time)
    assert env["x[fast]"] == pytest.approx(10)


def test_a_model_of_events_steps_by_events() -> None:
    env = orrery.start(CLOCK)
    env.step()
    env.step()
    assert env["n"] == 1
    assert env.run("n == 3") == "met" and env["n"] == 3
    assert env.run("n == 9") == "ran dry" and env["n"] == 5


def test_changes_and_rows() -> None:
    env = orrery.start(TANK)
    env.change("feed", to=8, over=4, after="2s")
    env.change("feed", scale=0.5, after=7)
    env.run(4)
    assert list(env.rows()["feed"]) == [0, 0, 0, 2]
    env.run(6)
    assert list(env.rows(clear=True)["time"]) == [0, 1, 2, 3, 4, 5]
    env.step(2)
    assert list(env.rows(clear=True)["feed"]) == [8, 4] and env.rows().empty


def test_copies_go_on_identically(tmp_path: Path) -> None:
    env = orrery.start(REACTOR, run=3, seed=9, set={"duration": 200})
    env.run(50)
    env.save(tmp_path / "saved")
    pickled = pickle.loads(pickle.dumps(env))
    copies = [env.fork(), orrery.restore(tmp_path / "saved"), pickled]
    keyed = [env.fork(key) for key in (1, 1, 2)]
    for each in [env, *copies, *keyed]:
        each.run()
    final = orrery.run(REACTOR, run=3, seed=9, set={"duration": 200}).runs["temp.final"][0]
    assert {each["temp"] for each in [env, *copies]} == {final}
    assert final != keyed[0]["temp"] == keyed[1]["temp"] != keyed[2]["temp"]
    assert pickled.rows().equals(env.rows())
    (tmp_path / "saved").write_bytes((tmp_path / "saved").read_bytes()[:-9])
    with pytest.raises(orrery.SnapshotError, match="truncated"):
        orrery.restore(tmp_path / "saved")


def test_hand_over_and_linearize() -> None:
    coarse, fine = orrery.start(TANK, set={"feed": 3}), orrery.start(TANK, set={"tau": 4})
    coarse.run(20)
    assert coarse.hand_over(fine, drop="feed")["states"] == 1
    assert (fine["level"], fine["feed"]) == (coarse["level"], 0)
    linear = fine.linearize("feed", ["level"])
    assert linear.states == ["level"] and list(linear.poles) == pytest.approx([-0.25])
    assert [linear.A[0, 0], linear.B[0, 0], linear.C[0, 0], linear.D[0, 0]] == pytest.approx([-0.25, 0.25, 1, 0])
    with pytest.raises(orrery.Error, match="level"):
        coarse.hand_over(orrery.start(CLOCK))


def test_each_lane_is_its_run_steered_alone() -> None:
    lanes = orrery.start(REACTOR, lanes=11, run=2)
    alone = [orrery.start(REACTOR, run=2 + lane) for lane in range(len(lanes))]
    for _ in range(150):
        lanes["sp"] = 326 + 0.5 * (326 - lanes["temp"])
        lanes.step()
        for env in alone:
            env["sp"] = 326 + 0.5 * (326 - env["temp"])
            env.step()
    fork = lanes.fork()
    fork.change("sp", shift=1, lanes=np.arange(11) < 2)
    assert list(fork["sp"] - lanes["sp"]) == [1, 1] + 9 * [0]
    for name in "temp", "r", "pid", "pid.Kc", "k0", "time":
        assert list(lanes[name]) == [env[name] for env in alone]
    assert list(lanes.statistics("temp")["mean"]) == [env.statistics("temp")["mean"] for env in alone]


def test_lanes_without_operators_and_with_failures() -> None:
    lanes = orrery.start(TANK + "triggers: [{when: feed > 5, do: [wait: -1]}]", lanes=3, rows=True)
    lanes["feed"] = [1, 2, 6]
    with pytest.raises(orrery.RunError, match="lane 2: .*cannot wait"):
        lanes.step(1)
    lanes.run(10, check=False)
    assert list(lanes.status) == ["paused", "paused", "failed"]
    assert list(lanes["level"][:2]) == pytest.approx([1 - 1 / math.e, 2 - 2 / math.e], rel=1e-5)
    assert list(lanes.rows(clear=True).query("lane == 1")["time"]) == list(range(10)) and lanes.rows().empty


@pytest.mark.parametrize("ticks", ["", "dt: 1\noperators: [{id: lag, op: first_order, tau: 3, inputs: {u: level}}]"])
def test_pickled_lanes_go_on_identically(ticks: str) -> None:
    lanes = orrery.start(TANK + "triggers: [{when: level > 2, do: [stop]}]\n" + ticks, lanes=3, rows=True)
    lanes["feed"] = [9, 1, 2.5]
    lanes.run(7)
    copy = pickle.loads(pickle.dumps(lanes))
    assert copy.time == 7 and list(copy.status) == ["stopped", "paused", "paused"]
    for each in lanes, copy:
        each.run()
    assert list(copy.status) == ["stopped", "finished", "stopped"]
    assert copy.rows().equals(lanes.rows()) and copy.statistics("level").equals(lanes.statistics("level"))


def test_lanes_run_until_any_meets_a_condition() -> None:
    lanes = orrery.start(TANK, lanes=3)
    lanes["feed"] = [0.5, 2, 4]
    assert np.isnan(lanes.run("level >= 1", limit=1)).all() and lanes.time == 1
    met = lanes.run("level >= 1")
    assert list(met) == pytest.approx([math.nan, math.nan, 10 * math.log(4 / 3)], rel=1e-5, nan_ok=True)
    assert lanes.time == pytest.approx(met[2]) and lanes.run("level >= 1")[2] == lanes.time
    clocks, alone = orrery.start(CLOCK, lanes=4), [orrery.start(CLOCK, run=lane) for lane in range(4)]
    with pytest.raises(orrery.UsageError, match="no duration"):
        clocks.run("n == 2", check=False)
    first = min(env.time for env in alone if env.run("n == 2"))
    assert np.nanmin(clocks.run("n == 2", limit=99)) == first and max(clocks["n"]) == 2
    reactors = orrery.start(REACTOR, lanes=5)
    assert reactors.time < np.nanmin(reactors.run("meas > 329")) == reactors.time - 1 and max(reactors["meas"]) > 329


MISTAKES: list[tuple[Callable[[Any], object], type[Exception], str]] = [
    (lambda live: live["tmep"], KeyError, "did you mean 'temp'"),
    (lambda live: live[3], TypeError, "a str is needed"),
    (lambda live: live.__setitem__("k0", 1), orrery.UsageError, "cannot be set"),
    (lambda live: live.__setitem__("pid.Ti", -1), orrery.Error, r"reactor.yaml:\d+:\d+: .*cannot be -1"),
    (lambda live: live.__setitem__("temp", math.nan), orrery.UsageError, "NaN"),
    (lambda live: live.__setitem__("sp", [1, 2, 3]), (TypeError, orrery.UsageError), ""),  # type: ignore[list-item]
    (lambda live: live.run(-1), orrery.UsageError, "cannot run until -1"),
    (lambda live: live.run(math.nan), orrery.UsageError, "cannot run until nan"),
    (lambda live: live.run(np.float64(1) > 0), orrery.UsageError, "a time is"),
    (lambda live: live.run("tmep > 3"), orrery.Error, "unknown name 'tmep'"),
    (lambda live: live.change("sp"), orrery.UsageError, "one of to, shift and scale"),
    (lambda live: live.change("sp", 1, over=-1), orrery.UsageError, "0 or more"),
    (lambda live: live.statistics("tmep"), KeyError, "did you mean"),
    (list, TypeError, "not iterable"),
]


@pytest.mark.parametrize("lanes", [None, 2])
@pytest.mark.parametrize("mistake, kind, message", MISTAKES)
def test_a_mistake_does_no_harm(lanes: Any, mistake: Any, kind: type[Exception], message: str) -> None:
    live, untouched = (orrery.start(REACTOR, lanes=lanes) for _ in range(2))
    with pytest.raises(kind, match=message or None):
        mistake(live)
    live.run(20)
    untouched.run(20)
    assert np.array_equal(live["temp"], untouched["temp"])


@pytest.mark.parametrize("lanes", [None, 2])
def test_use_after_close(lanes: Any, tmp_path: Path) -> None:
    with orrery.start(REACTOR, lanes=lanes, rows=True) as live:
        live["sp"] = live["temp"]
        live.run(3)
        fork, rows = live.fork(), live.rows()
    live.close()
    uses = [lambda: live.time, lambda: live["temp"], lambda: live["ca"], lambda: live.__setitem__("sp", 1), live.run,
            live.step, live.rows, live.fork, lambda: live.change("sp", 1), lambda: live.statistics("temp"),
            lambda: "sp" in live, lambda: live.truth, live.verdicts, lambda: pickle.dumps(live)]
    uses += [lambda: live.status] if lanes else [
        live.linearize, live.restart_statistics, lambda: live.save(tmp_path / "file"), live.plan, live.timeline,
        lambda: live.hand_over(fork), lambda: fork.hand_over(live)]
    for use in uses:
        with pytest.raises(orrery.UsageError, match="closed"):
            use()
    fork.run(9)
    assert "closed" in repr(live) and np.all(fork["temp"] > 300) and rows["time"].max() == 2
