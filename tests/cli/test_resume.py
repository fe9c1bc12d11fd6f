"""However an experiment is broken off, resuming it into its folder gives the files of an unbroken one."""
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import Command
from test_outputs import contents, rows_of, series_option

QUEUE = """
duration: 3e5
runs: 3
output: {every: 40}
resources: {desk: {capacity: 1}}
processes:
  source: {start: 0, steps: [loop: [wait: exponential(1.25), spawn: customer]]}
  customer:
    locals: {arrived: time}
    steps: [request: desk, tally: {waited: time - arrived}, wait: exponential(1)]
"""
# Its runs share lanes, end at times of their own, and all write events.
PLANT = """
duration: 2e5
runs: 5
sweep: {gain: [1, 2]}
output: {every: 50}
parameters: {gain: 1, life: "uniform(1e3, 4e5)"}
operators:
  - {id: noise, op: ou, std: 1, tau: 5}
  - {id: level, op: lag, K: gain, tau: 9, inputs: {u: noise}}
resources: {crane: {capacity: 1}}
processes:
  closer: {start: 0, steps: [wait: life, stop]}
  lift: {start: 0, steps: [loop: [request: crane, wait: exponential(900), release: crane, log: lifted]]}
  rival: {start: 0, steps: [loop: [wait: exponential(3)]]}
"""
ROUNDS = QUEUE.replace("duration: 3e5", "duration: 400\nprecision: {of: waited, relative: 0.01, max_runs: 2500}")
CHECKPOINTS = ("--snapshot", "state", "--checkpoint-every", "5ms", "--threads", "2")


def unbroken(orrery: Command, scenario: str, *options: str) -> dict[str, bytes]:
    orrery("run", orrery.write(scenario), "--out", "whole", *options)
    return contents(orrery.folder / "whole")


def break_off(orrery: Command, number: int, *arguments: str) -> str:
    """Sends the signal after the command's second checkpoint, and gives its standard error."""
    state = orrery.folder / "state"
    saves = {state.stat().st_mtime_ns if state.exists() else 0}
    with subprocess.Popen([orrery.program, *arguments, *CHECKPOINTS], cwd=orrery.folder, stderr=subprocess.PIPE,
                          encoding="utf-8") as running:
        while len(saves) < 3 and running.poll() is None:
            saves.add(state.stat().st_mtime_ns if state.exists() else 0)
            time.sleep(0.001)
        running.send_signal(number)
        said = running.communicate(timeout=120)[1]
    assert running.returncode in (0, -number), said
    return said


def assert_same_files(folder: Path, expected: dict[str, bytes]) -> None:
    found = contents(folder)
    assert [name for name in found.keys() | expected.keys() if found.get(name) != expected.get(name)] == []


@pytest.mark.parametrize("scenario", [QUEUE, PLANT, ROUNDS], ids=["queue", "plant", "rounds"])
@pytest.mark.parametrize("series", ["csv", "hdf5", "none"])
def test_kills_and_interrupts_change_no_file(orrery: Command, scenario: str, series: str) -> None:
    options = "--out", "out", *series_option(orrery, series)
    expected = unbroken(orrery, scenario, *options[2:])
    break_off(orrery, signal.SIGKILL, "run", "model.yaml", *options)
    for number in signal.SIGINT, signal.SIGKILL:
        break_off(orrery, number, "resume", "state", *options)
    orrery("resume", "state", *options)
    assert_same_files(orrery.folder / "out", expected)


def test_checkpoints_change_no_file(orrery: Command) -> None:
    options = "--until", "1.5e5", "--trace", "--runs", "2"
    expected = unbroken(orrery, PLANT, *options)
    orrery("run", "model.yaml", "--out", "out", *options, *CHECKPOINTS)
    assert_same_files(orrery.folder / "out", expected)


def test_pauses_change_no_file(orrery: Command) -> None:
    expected = unbroken(orrery, PLANT)
    orrery("run", "model.yaml", "--until", "0", "--out", "out", "--snapshot", "state")
    for until in "5e4", "5e4", "1.2e5":
        orrery("resume", "state", "--until", until, "--out", "out", "--snapshot", "state")
        assert len(rows_of(orrery.folder / "out/runs.csv")) == 10
    orrery("resume", "state", "--out", "out", "--force")
    assert_same_files(orrery.folder / "out", expected)


def test_the_command_that_ctrl_c_suggests_goes_on_with_the_files(orrery: Command) -> None:
    scenario = QUEUE.replace("3e5", "2e6")
    expected = unbroken(orrery, scenario, "--series", "none")
    said = break_off(orrery, signal.SIGINT, "run", "model.yaml", "--out", "my results", "--series", "none")
    orrery(*shlex.split(said.partition("go on with: orrery ")[2]))
    assert_same_files(orrery.folder / "my results", expected)


def test_the_rows_before_a_checkpoint_survive_a_kill(orrery: Command) -> None:
    expected = unbroken(orrery, QUEUE)["series.csv"].splitlines()
    break_off(orrery, signal.SIGKILL, "run", "model.yaml", "--out", "early")
    orrery("resume", "state", "--out", "late")
    early, late = next((orrery.folder / "early").glob("series.csv*")), orrery.folder / "late/series.csv"
    assert set(expected) <= {*early.read_bytes().splitlines(), *late.read_bytes().splitlines()}


def test_other_results_are_not_continued(orrery: Command) -> None:
    name = orrery.write(PLANT)
    for seed in "12":
        orrery("run", name, "--seed", seed, "--until", "900", "--out", f"out{seed}", "--snapshot", f"state{seed}")
    orrery("resume", "state1", "--until", "2000", "--out", "out1")
    before = [contents(orrery.folder / out) for out in ("out1", "out2")]
    for out in "out1", "out2":
        assert "would delete" in orrery("resume", "state1", "--out", out, status=1).stderr
    assert "without --trace" in orrery("resume", "state2", "--out", "out2", "--trace", status=1).stderr
    assert [contents(orrery.folder / out) for out in ("out1", "out2")] == before


def test_files_that_are_replaced_keep_their_modes(orrery: Command) -> None:
    orrery("run", orrery.write(PLANT), "--until", "9", "--out", "out", "--snapshot", "state")
    paths = [orrery.folder / "state", *(orrery.folder / "out").iterdir()]
    for path in paths:
        path.chmod(0o664)
    for words in ("resume", "state"), ("run", "model.yaml", "--force"):
        orrery(*words, "--until", "99", "--out", "out", "--snapshot", "state", preexec_fn=lambda: os.umask(0o022))
        assert {path.stat().st_mode & 0o777 for path in paths} == {0o664}
