"""The package among threads, processes and signals."""
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from conftest import ROOT

import orrery

REACTOR = ROOT / "tests/bench/workloads/reactor.yaml"
ENDLESS = "variables: {n: 0}\nprocesses: {p: {start: 0, steps: [loop: [wait: 1, set: {n: n + 1}]]}}"
LONG = {"duration": "10000d", "runs": 2}


def finish(env: orrery.Environment) -> orrery.Environment:
    env.run(env.time + 300)
    return env


def final_temperatures(lanes: orrery.Lanes) -> list[float]:
    lanes.run(300)
    return list(lanes["temp"])


def mean_of(seed: int) -> float:
    return float(orrery.run(REACTOR, runs=4, seed=seed, set={"duration": 100}).summary.loc["temp", "mean"])


def test_threads_give_what_one_does() -> None:
    env = orrery.start(REACTOR)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda key: finish(env.fork(key))["temp"], range(8)))
        assert found == [finish(env.fork(key))["temp"] for key in range(8)]
        assert list(pool.map(mean_of, range(4))) == list(map(mean_of, range(4)))
        list(pool.map(lambda _: env.step(), range(500)))
    assert env.time == 500


def test_closing_under_other_threads() -> None:
    env, busy = orrery.start(ENDLESS, rows=False), threading.Event()

    def use() -> None:
        while True:
            env.step(1000)
            env.fork()["n"] = 1
            busy.set()

    with ThreadPoolExecutor(3) as pool:
        users = [pool.submit(use) for _ in range(3)]
        busy.wait()
        env.close()
    assert all(isinstance(user.exception(), orrery.UsageError) for user in users)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method: str) -> None:
    env = finish(orrery.start(REACTOR))
    forks, expected = [env.fork(key) for key in range(3)], mean_of(1)
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert [each["temp"] for each in pool.map(finish, forks)] == [finish(each)["temp"] for each in forks]
        lanes = orrery.start(REACTOR, lanes=3)
        assert pool.submit(final_temperatures, lanes.fork()).result() == final_temperatures(lanes)
        assert pool.submit(mean_of, 1).result() == expected
        assert pool.submit(orrery.run, ENDLESS, until=5).result().runs["n.final"][0] == 4
        error = pool.submit(orrery.run, "duratoin: 1").exception()
    assert isinstance(error, orrery.ScenarioError) and error.problems[0].line == 1


def test_a_child_process_leaves_a_kernel_build_alone(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    compiler, started = tmp_path / "cc", tmp_path / "started"
    compiler.write_text(f"#!/bin/sh\npwd > {started}.part; mv {started}.part {started}\nexec sleep 500\n")
    compiler.chmod(0o700)
    monkeypatch.setenv("CC", str(compiler))
    env = orrery.start({"dt": 1, "operators": [{"id": "u", "op": "schedule", "value": 1},
                                               {"id": "y", "op": "white_noise", "std": 1, "inputs": {"u": "u"}}]},
                       rows=False)
    while not started.exists():
        env.step(1e5)
    child = multiprocessing.get_context("fork").Process(target=env.close)
    child.start()
    child.join()
    folder = Path(started.read_text().strip())
    assert child.exitcode == 0 and folder.exists()
    env.close()
    assert not folder.exists()


def interrupt(work: Callable[[], object]) -> None:
    """The timer's thread can run only if the work has released the GIL."""
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        work()


@pytest.fixture(autouse=True)
def default_handler() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def test_ctrl_c_stops_an_experiment_and_a_start() -> None:
    interrupt(lambda: orrery.run(ENDLESS))
    interrupt(lambda: orrery.run(REACTOR, set=LONG))
    interrupt(lambda: orrery.start(REACTOR, set=LONG | {"init": {"burn_in": "9000d"}}))
    interrupt(lambda: orrery.start(REACTOR, set=LONG).plan())
    assert "orrery" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("lanes, until", [(None, "9000d"), (None, "temp < 0"), (3, "9000d"), (3, "temp < 0")])
def test_ctrl_c_pauses_and_changes_nothing(lanes: Any, until: str) -> None:
    live, untouched = (orrery.start(REACTOR, set=LONG, lanes=lanes, rows=False) for _ in range(2))
    interrupt(lambda: live.run(until))
    end = live.time + 10
    live.run(end)
    untouched.run(end)
    assert repr(live["temp"]) == repr(untouched["temp"])


def test_a_handler_that_does_not_raise_lets_the_run_go_on() -> None:
    env, calls = orrery.start(ENDLESS, rows=False), []

    def handle(*_: object) -> None:
        calls.append(env.time)
        env["n"] = -1e15

    signal.signal(signal.SIGINT, handle)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    assert env.run("n < 0 and n > -1e15 + 9") == "met" and env.time <= calls[0] + 11


def test_progress(capfd: pytest.CaptureFixture[str]) -> None:
    def give_up(fraction: float) -> None:
        if fraction > 0:
            raise InterruptedError(fraction)

    with pytest.raises(InterruptedError) as raised:
        orrery.run(REACTOR, set=LONG, progress=give_up)
    assert raised.value.args[0] < 1
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()
        orrery.run(REACTOR, set=LONG, progress=True)
    assert "0%|" in capfd.readouterr().err
