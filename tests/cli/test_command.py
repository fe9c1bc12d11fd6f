"""Usage, messages, the table, snapshots and the terminal."""
import json
import os
import pty
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import Command

# Run k observes its own draw of `size`; `level` is 2 for half the time and 4 for the rest.
STEP = """
duration: 10
parameters: {gain: 1, size: "uniform(0, 1)"}
variables: {level: 2 * gain}
interventions: [{at: 5, target: level, value: 2, action: scale}]
processes:
  probe: {start: 0, steps: [tally: {seen: size}]}
"""
ENDLESS = """
duration: 1e12
variables: {turns: 0}
processes:
  spin: {start: 0, steps: [loop: [wait: 1, set: {turns: turns + 1}]]}
"""


@pytest.mark.parametrize("arguments", [
    "", "fly x", "run", "run a b", "run a --bogus", "run a --runs 0", "run a --runs 2.5", "run a --seed -1",
    "run a --threads 0", "run a --kernel fast", "run a --until soon", "run a --until -1", "run a --set gain",
    "run a --checkpoint-every 5", "run a --series none", "check a --out b", "describe pid --schema",
    "run a --out=", "model.yaml", "run a gain=2",
])
def test_bad_usage(orrery: Command, arguments: str) -> None:
    done = orrery(*arguments.split(), status=2)
    assert "--help" in done.stderr and not done.stdout


@pytest.mark.parametrize("typed, meant", [("--rnus", "--runs"), ("-seed", "--seed"), ("--output=a", "--out")])
def test_a_misspelt_option_gets_the_nearest(orrery: Command, typed: str, meant: str) -> None:
    assert f"did you mean {meant}?" in orrery("run", "a", typed, status=2).stderr


def test_help_and_version(orrery: Command) -> None:
    assert "Examples:" in orrery("run", "--help").stdout
    assert re.fullmatch(r"orrery \d+\.\d+\.\d+\n", orrery("--version").stdout)


def test_a_missing_file_is_named(orrery: Command) -> None:
    assert "absent.yaml" in orrery("run", "absent.yaml", status=1).stderr


def test_check_points_at_every_problem(orrery: Command) -> None:
    name = orrery.write("duration: 5\nresources: {窓口: {capacty: 2}}\nvariables: {stock: 1, left: 2 * stok}\n")
    lines = orrery("check", name, status=1).stderr.splitlines()
    assert lines[0].startswith("model.yaml:2:18: ") and "'capacity'" in lines[0]
    assert lines[2].index("^") == lines[1].index("capacty") + len("窓口")  # each takes two columns
    assert lines[3].startswith("model.yaml:3:") and "'stock'" in lines[3]
    assert lines[5].index("^") == lines[4].index("stok")
    assert "no problems" in orrery("check", orrery.write(STEP)).stdout


@pytest.mark.parametrize("written", [
    "stok", "'1 + stok'", '"größe + stok"', "1 +\n    2 +\n    stok", ">\n    1 +\n    stok", "|-\n    stok"])
def test_the_caret_finds_a_word_in_any_style_of_text(orrery: Command, written: str) -> None:
    text = f"parameters:\n  größe: 1\n  left: {written}\nduration: 1\n"
    message, source, caret = orrery("check", orrery.write(text), status=1).stderr.splitlines()
    before = text[:text.index("stok")].split("\n")
    assert message.startswith(f"model.yaml:{len(before)}:{len(before[-1]) + 1}: ")
    assert caret.index("^") == source.index("stok")


@pytest.mark.parametrize("declaration", [
    "resource: {pit: {capacity: 1}}", "resources: {pit: 1}", "resources: [pit: {}]", "resources:\npit: {}"])
def test_a_rejected_name_is_not_also_unknown(orrery: Command, declaration: str) -> None:
    name = orrery.write(declaration + "\nprocesses: {p: {steps: [request: pit, wait: pit.queue + lost]}}")
    problems = re.findall(r"error: (.*)", orrery("check", name, status=1).stderr)
    assert problems[1:] == ["unknown name 'lost'"]


def test_describe(orrery: Command) -> None:
    assert "operators" in orrery("describe").stdout
    assert "Kc" in orrery("describe", "pid").stdout
    assert "'first_order'" in orrery("describe", "frist_order", status=1).stderr


def test_options_change_the_scenario(orrery: Command) -> None:
    summary = orrery.summary(STEP, "--set", "gain=3", "--set", "duration=20", "--runs", "4")
    assert (summary["time"], summary["runs"], summary["values"]["level"]["mean"]) == (20, 4, (6 * 5 + 12 * 15) / 20)
    draws = {orrery.summary(STEP, *words.split())["values"]["seen"]["mean"] for words in ("", "--seed 9", "--run 1")}
    assert len(draws) == 3


def test_the_table_gives_intervals(orrery: Command) -> None:
    table = orrery("run", orrery.write(STEP), "--runs", "300").stdout
    mean, margin = map(float, re.findall(r"^seen +(\S+) ± (\S+)", table, re.M)[0])
    assert margin == pytest.approx(1.968 / (12 * 300) ** 0.5, rel=0.15) and abs(mean - 0.5) < 2 * margin
    assert re.search(r"^level +3 +2 +4 +4$", table, re.M) and "300 runs" in table


def test_a_sweep_is_never_pooled(orrery: Command) -> None:
    summary = orrery.summary(STEP + "runs: 5\nsweep: {gain: [1, 2, 4]}")
    assert "across" not in summary
    assert [(point["parameters"], point["across"]["level"]["mean"]["mean"]) for point in summary["sweep"]] == [
        ({"gain": gain}, 3 * gain) for gain in (1, 2, 4)]
    last = summary["sweep"][2]
    assert last["difference_from_first"]["level"]["mean"]["mean"] == 9
    assert last["difference_from_previous"]["level"]["mean"]["mean"] == 6
    assert last["difference_from_first"]["seen"]["mean"]["ci95"] == [0, 0]
    assert re.search(r"^gain = 4 +12 +9 ", orrery("run", "model.yaml").stdout, re.M)


def test_setting_a_swept_parameter_pins_it(orrery: Command) -> None:
    assert orrery.summary(STEP + "sweep: {gain: [1, 2]}", "--set", "gain=5")["across"]["level"]["mean"]["mean"] == 15
    orrery("run", "model.yaml", "--set", "gain=5", "--until", "1", "--snapshot", "state")
    orrery("resume", "state", "--set", "gain=5")
    orrery("run", "model.yaml", "--until", "1", "--snapshot", "swept")
    assert "--set" in orrery("resume", "swept", "--set", "gain=1", status=1).stderr


def test_a_sweep_needs_no_sound_base_value(orrery: Command) -> None:
    text = "duration: 4\ndt: step\nparameters: {step: 0}\noperators: [{id: c, op: clock}]\nsweep: {step: [1, 2]}"
    orrery("run", orrery.write(text), "--until", "2", "--snapshot", "state")
    orrery("resume", "state")
    assert "above 0" in orrery("run", orrery.write(text.replace("[1, 2]", "[-1, 2]")), status=1).stderr


def test_a_failure_keeps_its_place_in_a_snapshot_whatever_the_file_is_called(orrery: Command) -> None:
    name = orrery.write("duration: 9\nprocesses: {p: {start: 1, steps: [wait: 0 - time]}}", "a:1:2: b.yaml")
    for words in (("run", name, "--until", "5", "--snapshot", "state"), ("resume", "state")):
        assert re.match(r"a:1:2: b.yaml:2:\d+: error: run 0 failed", orrery(*words, status=1).stderr)


def test_the_table_reads_as_prose(orrery: Command) -> None:
    table = orrery("run", orrery.write("duration: 36h\nprocesses: {p: {start: 0, steps: [exit]}}")).stdout
    assert "at time 129600 (1.5 d)" in table and "Work: 1 event." in table
    assert "at time 7200," in orrery("run", "model.yaml", "--set", "duration=7200").stdout


def test_a_dry_run_says_who_is_blocked(orrery: Command) -> None:
    name = orrery.write("stores: {shelf: {}}\nprocesses: {buyer: {start: 2, steps: [get: {store: shelf}]}}")
    assert re.search(r"ran dry at time 2.*buyer.*shelf", orrery("run", name).stdout, re.S)


WAVE = """
duration: 40
warmup: 10
variables: {v: 1}
operators:
  - {id: wave, op: expression, value: "if(time >= 20 and time < 23, -1, 4)"}
  - {id: shut, op: gate, inputs: {u: wave, open: wave}}
"""


@pytest.mark.parametrize("more, named", [
    ("{id: twice, op: expression, value: 2 * root}\n  - {id: root, op: expression, value: sqrt(wave)}",
     "'root' came to NaN on 3 of its steps"),
    ("{id: law, op: log_linear, weights: [1], transforms: [log], inputs: {in0: wave}}", "'law' came to NaN on 3"),
    ("{id: held, op: lag, tau: 5, inputs: {u: log(30 - time)}}", "an expression of 'held'"),
    ("{id: root, op: expression, value: sqrt(shut)}", None),
    ("{id: fine, op: expression, value: wave}\nequations: {root: sqrt(wave)}", "'root' came to NaN for 3 s"),
    ("{id: fine, op: expression, value: wave}\nequations: {root: sqrt(shut), far: 1 / (time + 1)}", None),
    ("{id: meant, op: expression, value: 'if(wave > 0, wave, nan)'}", None),
    ("{id: root, op: expression, value: sqrt(v)}\n"
     "interventions: [{at: 15, target: v, value: nan}, {at: 17, target: v, value: 1}]", None),
    ("{id: fine, op: expression, value: 1 / wave}\nprocesses: {p: {start: 31, steps: [stop]}}", None),
    ("{id: fine, op: expression, value: 1 / wave}\ntriggers: [{when: fine < 0, do: [stop]}]", None),
    ("{id: fine, op: expression, value: 1 / wave}\nprocesses: {p: {start: 3.5, steps: [stop]}}", None),
])
def test_nan_that_is_no_missing_reading_is_named(orrery: Command, more: str, named: str | None) -> None:
    caveats = orrery.summary(f"{WAVE}  - {more}")["caveats"] or ""
    assert named in caveats if named else "NaN" not in caveats


def test_failed_runs_are_named_and_the_others_kept(orrery: Command) -> None:
    name = orrery.write(STEP + "  faulty: {start: 1, steps: [wait: size - 0.3]}\nruns: 30")
    done = orrery("run", name, "--json", "--out", "out", status=1)
    summary = json.loads(done.stdout)
    assert 0 < summary["failed"] == 30 - summary["across"]["seen"]["mean"]["count"] < 30
    assert summary["across"]["seen"]["mean"]["min"] >= 0.3
    assert re.match(r"model.yaml:8:\d+: error: run \d+.*size.*at time 1,.*faulty", done.stderr)
    assert done.stderr.count("^") == 1
    assert (orrery.folder / "out/runs.csv").read_text().count(",failed,") == summary["failed"]


def test_failed_work_names_its_process(orrery: Command) -> None:
    name = orrery.write("""
environments:
  shop:
    processes:
      drain: {start: 1, locals: {level: 1}, steps: [work: {rates: {level: -1 / level}, until: level < -1}]}
""")
    failure = orrery("run", name, status=1).stderr
    assert re.match(r"model.yaml:5:.*run 0.*at time 1.[45].*'shop.drain'.*'level'", failure)


def test_tallies_lead_a_table_that_is_cut_short(orrery: Command) -> None:
    name = orrery.write(STEP + "environments: {cell: {count: 99, variables: {x: 1}}}")
    assert re.search(r"\nname .*\nseen .*48 of 101 names", orrery("run", name).stdout, re.S)


def test_a_table_that_is_cut_short_keeps_every_kind_of_name(orrery: Command) -> None:
    variables, tallies = ({f"{letter}{i}": 1 for i in range(50)} for letter in "vt")
    name = orrery.write(json.dumps({
        "duration": 1, "variables": variables, "resources": {"desk": {"capacity": 1}, "crane": {"capacity": 1}},
        "processes": {"p": {"start": 0, "steps": [{"tally": tallies}]}}}))
    shown = [line.split()[0] for line in orrery("run", name).stdout.splitlines() if line]
    assert {"t0", "v0", "desk.queue", "desk.utilization", "crane.queue", "crane.utilization"} <= set(shown)


def test_a_snapshot_advances_in_place_and_replaces_nothing_else(orrery: Command) -> None:
    whole = orrery.summary(STEP, "--seed", "3")
    orrery("run", "model.yaml", "--seed", "3", "--until", "2", "--snapshot", "state")
    assert "--force" in orrery("run", "model.yaml", "--snapshot", "state", status=1).stderr
    assert "the scenario" in orrery("run", "model.yaml", "--snapshot", "model.yaml", "--force", status=1).stderr
    assert "orrery resume" in orrery("run", "state", status=1).stderr
    orrery("resume", "state", "--until", "7", "--snapshot", "state")
    assert json.loads(orrery("resume", "state", "--json", "--seed", "3").stdout)["values"] == whole["values"]
    for option, value in (("--seed", "4"), ("--runs", "2"), ("--set", "gain=2")):
        assert option in orrery("resume", "state", option, value, status=1).stderr


def test_resume_names_the_setting_that_differs(orrery: Command) -> None:
    orrery("run", orrery.write(STEP), "--set", "gain=3", "--until", "2", "--snapshot", "state")
    said = orrery("resume", "state", "--set", "gain=3", "--set", "seed=20", status=1).stderr
    assert "--set seed=20 differs" in said and "gain" not in said


def test_a_snapshot_does_not_replace_a_result(orrery: Command) -> None:
    words = ("run", orrery.write(STEP), "--out", "out", "--snapshot", "./out/summary.json")
    assert "another --snapshot" in orrery(*words, status=1).stderr


def test_one_seed_does_not_flatten_a_sweep_of_seeds(orrery: Command) -> None:
    name = orrery.write("duration: 1\nseed: 0\nsweep: {seed: [1, 2]}")
    assert "changes 'seed'" in orrery("run", name, "--seed", "8", status=1).stderr
    orrery("run", name, "--set", "seed=8")


def wait_for(path: Path) -> None:
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_goes_on(orrery: Command, snapshot: str) -> None:
    paused = json.loads(orrery("resume", snapshot, "--until", "0", "--json").stdout)["time"]
    later = json.loads(orrery("resume", snapshot, "--until", str(int(paused) + 10.5), "--json").stdout)
    assert later["values"]["turns"]["final"] == int(paused) + 10


def test_a_killed_run_leaves_a_checkpoint_and_no_results(orrery: Command) -> None:
    options = ["--snapshot", "state", "--checkpoint-every", "50ms", "--out", "out"]
    with subprocess.Popen([orrery.program, "run", orrery.write(ENDLESS), *options], cwd=orrery.folder) as running:
        try:
            wait_for(orrery.folder / "state")
            assert "another run" in orrery("run", "model.yaml", "--out", "out", "--force", status=1).stderr
        finally:
            running.kill()
    assert {path.suffix for path in (orrery.folder / "out").iterdir()} == {".partial"}
    assert_goes_on(orrery, "state")


def on_terminal(orrery: Command, *arguments: str, interrupt_at: str = "\0", **variables: str) -> tuple[int, str]:
    ours, theirs = pty.openpty()
    shown, environment = "", os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with subprocess.Popen([orrery.program, *arguments], cwd=orrery.folder, stdout=theirs, stderr=theirs,
                          env=environment) as running:
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as screen:
            while more := screen.read(4096).decode(errors="replace"):
                if interrupt_at not in shown and interrupt_at in shown + more:
                    running.send_signal(signal.SIGINT)
                shown += more
    return running.returncode, shown


@pytest.mark.parametrize("options", [[], ["--until", "1e11"]])
def test_progress_shows_and_ctrl_c_can_be_resumed(orrery: Command, options: list[str]) -> None:
    status, shown = on_terminal(orrery, "run", orrery.write(ENDLESS), *options, interrupt_at=" left")
    assert status == -signal.SIGINT and re.search(r"\d+:\d\d:\d\d left", shown)
    assert_goes_on(orrery, re.findall(r"orrery resume (\S+)", shown)[0])


SPIN = "{processes: {spin: {start: 0, steps: [loop: [wait: 1]]}}}"
LAG = "operators: [{id: y, op: lag, tau: 1e7, inputs: {u: 1}, initial: 0}]"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("start", [
    "init: {coarse: none}\n" + LAG,
    "init: {coarse: {dt: 1}}\ncontinuous: {x: {guess: 0, rate: (y - x) / 1e7}}\n" + LAG,
    "init: {burn_in: 1e13}\n" + LAG,
    "init: {coarse: {model: coarse.yaml, until: 1e13}}\n" + SPIN[1:-1],
], ids=["steady", "coarse step", "burn-in", "coarse model"])
def test_a_signal_ends_a_long_start_and_then_the_command(orrery: Command, start: str, number: int) -> None:
    orrery.write(SPIN, "coarse.yaml")
    words = [orrery.program, "run", orrery.write("duration: 1\n" + start), "--out", "out"]
    with subprocess.Popen(words, cwd=orrery.folder) as running:
        try:
            wait_for(orrery.folder / "out/runs.csv.partial")
            time.sleep(0.2)
            running.send_signal(number)
            assert running.wait(timeout=3) == -number
        finally:
            running.kill()
    summary = json.loads((orrery.folder / "out/summary.json").read_text())
    assert (summary["failed"], summary["unfinished"]) == (0, 1)


def test_ctrl_c_does_not_wait_for_the_compiler(orrery: Command) -> None:
    compiler = orrery.folder / orrery.write('#!/bin/sh\n: >"$0.began"\nexec sleep 60', "slow")
    compiler.chmod(0o755)
    words = [orrery.program, "run", orrery.write("duration: 1e12\n" + LAG), "--kernel", "compiled"]
    with subprocess.Popen(words, cwd=orrery.folder, env=os.environ | {"CC": str(compiler)}) as running:
        try:
            wait_for(orrery.folder / "slow.began")
            running.send_signal(signal.SIGINT)
            assert running.wait(timeout=10) == -signal.SIGINT
        finally:
            running.kill()


def test_a_run_without_an_end_says_so(orrery: Command) -> None:
    name = orrery.write(ENDLESS.replace("duration: 1e12", ""))
    assert on_terminal(orrery, "run", name, interrupt_at="no `duration`", TERM="dumb")[0] == -signal.SIGINT


def test_colour_needs_a_terminal_and_no_objection(orrery: Command) -> None:
    name = orrery.write("duratoin: 5")
    assert "\033[" in on_terminal(orrery, "check", name)[1]
    assert "\033[" not in on_terminal(orrery, "check", name, NO_COLOR="1")[1] + orrery("check", name, status=1).stderr


def test_a_closed_pipe_is_reported(orrery: Command) -> None:
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert "standard output" in orrery("run", orrery.write(STEP), stdout=pipe, status=1).stderr


@pytest.mark.skipif("MPIRUN" not in os.environ, reason="built without MPI")
def test_only_a_command_that_shares_its_runs_starts_mpi(orrery: Command) -> None:
    script = ('"$0" --version && "$0" check "$1" && "$0" run "$1" --alone --out "own$OMPI_COMM_WORLD_RANK" && '
              '"$0" run "$1" --runs 9 --out shared')
    subprocess.run([os.environ["MPIRUN"], "--oversubscribe", "--host", "localhost", "-n", "2", "sh", "-c", script,
                    orrery.program, orrery.write(STEP)], cwd=orrery.folder, check=True, timeout=120,
                   env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"})
    assert [json.loads((orrery.folder / out / "summary.json").read_text())["counted"]
            for out in ("own0", "own1", "shared")] == [1, 1, 9]
