"""orrery.run gives what the command does, from any kind of source."""
import datetime
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, Command

import orrery
from orrery._experiment import Experiment

QUEUE = """
duration: 60
runs: 4
output: {every: 10, start: 2024-03-01}
sets: {kind: [plain, urgent]}
parameters: {servers: 1, service: "uniform(0.6, 0.9)", label: 1}
resources: {desk: {capacity: servers}}
variables: {run: 7}
statistics: {waited: {quantiles: [0.5]}}
labels: {waited: {unit: <s>}}
interventions: [{at: 30, target: run, value: 8}]
processes:
  door: {start: 0, steps: [loop: [wait: exponential(1), spawn: customer]]}
  customer:
    locals: {arrived: time}
    steps:
      - request: desk
      - tally: {waited: time - arrived}
      - record: {visits: {kind: bernoulli(0.5), arrived: arrived}}
      - wait: exponential(service)
"""
DECAY = {"duration": 1, "parameters": {"k": 1, "x0": 1}, "continuous": {"x": {"initial": "x0", "rate": "-k * x"}}}


def assert_is_file(frame: pd.DataFrame, path: Path) -> None:
    written = pd.read_csv(path, float_precision="round_trip")
    if "datetime" in written:
        gaps = pd.to_datetime(written.pop("datetime")) - frame["datetime"].dt.tz_localize(None)
        assert gaps.abs().max() <= pd.Timedelta("1ms")
        frame = frame.drop(columns="datetime")
    assert len(frame) and list(frame.columns) == list(written.columns)
    for name in written:
        assert [None if pd.isna(cell) else cell for cell in frame[name]] == [
            None if pd.isna(cell) else cell for cell in written[name]], name


@pytest.fixture
def compiled(monkeypatch: pytest.MonkeyPatch) -> list[Experiment]:
    """Gets an item each time that an experiment is run."""
    calls, compile_it = [], Experiment.compile

    def counted(self: Experiment) -> Any:
        calls.append(self)
        return compile_it(self)

    monkeypatch.setattr(Experiment, "compile", counted)
    return calls


def assert_same_files(found: Path, expected: Path) -> None:
    for path in expected.glob("*.*"):
        assert (found / path.name).read_bytes() == path.read_bytes(), path.name


@pytest.mark.parametrize("is_lacking", [False, True])
def test_the_tables_are_the_commands_files(tmp_path: Path, compiled: list[Experiment], is_lacking: bool) -> None:
    command = Command(tmp_path)
    path = tmp_path / command.write(QUEUE + "sweep: {servers: [1, 2]}")
    printed = command("run", path.name, "--out", "out", "--seed", "5", "--runs", "3", "--set", "duration=40").stdout
    result = orrery.run(path, seed=5, runs=3, set={"duration": 40})
    path.unlink()
    if is_lacking:
        result._holders.clear()
        result.write(tmp_path / "direct")
        assert_same_files(tmp_path / "direct", tmp_path / "out")
        assert result.report().html == (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert repr(result) == printed.rstrip()
    tables = {"runs": result.runs, "series": result.series, "events": result.events} | result.records
    assert set(tables) == {"runs", "series", "events", "visits"}
    for name, frame in tables.items():
        assert_is_file(frame, tmp_path / f"out/{name}.csv")
        frame.loc[0, "time"] = -1
    assert result.report().html == (tmp_path / "out/report.html").read_text(encoding="utf-8")
    result.write(tmp_path / "again")
    assert_same_files(tmp_path / "again", tmp_path / "out")
    assert is_lacking or len(compiled) == 1
    with pytest.raises(orrery.FileError):
        result.write(tmp_path / "again")


@pytest.mark.parametrize("keys, options", [
    ("sweep: {servers: [1, 2]}\nprecision: {of: waited, absolute: 1e-6, max_runs: 50}", {}),
    ("plan: {production: [{at: 5, to: b}], start: a}\nregimes: {a: {run: 1}, b: {run: 2}}",
     {"until": 20, "trace": True}),
])
def test_files_are_written_from_what_was_gathered(tmp_path: Path, keys: str, options: dict[str, Any]) -> None:
    result = orrery.run(QUEUE + keys, keep=["series", "events"], **options)
    result.write(tmp_path / "gathered")
    result._holders.clear()
    result.write(tmp_path / "direct")
    assert_same_files(tmp_path / "gathered", tmp_path / "direct")


@pytest.mark.filterwarnings("ignore:running the experiment again")
@pytest.mark.parametrize("source, settings", [
    (ROOT / "tests/bench/workloads/reactor.yaml", {"runs": 300, "duration": 2000}),
    (QUEUE, {"runs": 2, "duration": 1e5, "output.every": 0.25}),
])
def test_giving_up_a_table_changes_no_result(source: Any, settings: dict[str, Any]) -> None:
    whole, result = orrery.run(source, set=settings, keep=["series", "events"]), orrery.run(source, set=settings)
    assert result.runs.equals(whole.runs)
    assert result.report().html.split('"block"')[1] == whole.report().html.split('"block"')[1]
    assert result.series.equals(whole.series) and result.events.equals(whole.events)


def test_a_table_that_is_sure_to_be_large_is_not_begun(compiled: list[Experiment]) -> None:
    result = orrery.run(DECAY | {"output": {"every": 1e-9}})
    assert len(result.runs) == 1 and result.events.empty and "series" not in result._holders and len(compiled) == 1


def test_running_again_from_a_changed_snapshot_is_refused(tmp_path: Path) -> None:
    env = orrery.start(DECAY)
    env.save(tmp_path / "state")
    result = orrery.run(DECAY | {"init": {"from": tmp_path / "state"}})
    env.run()
    env.save(tmp_path / "state")
    assert result.series["x"][0] == 1
    result._holders.clear()
    with pytest.raises(orrery.RunError, match="other results"):
        result.report()
    with pytest.raises(orrery.RunError, match="other results"):
        result.write(tmp_path / "out")
    assert not list(tmp_path.glob("out/*.csv"))


def test_the_summary_is_of_the_runs() -> None:
    result = orrery.run(QUEUE, runs=10, sweep={"servers": [1, 3]})
    means = result.runs.pivot(index="run", columns="point", values="waited.mean")
    waited, less = result.summary.loc["waited"], result.differences().loc["waited"]
    assert list(waited["servers"]) == [1, 3]
    assert list(waited["mean"]) == pytest.approx(list(means.mean()))
    assert list(waited["mean_ci95"]) == pytest.approx(list(2.262157 * means.sem()))
    assert less.loc[1, "mean_ci95"] == pytest.approx(2.262157 * (means[1] - means[0]).sem())
    assert list(result.quantiles["point"]) == [0, 1]
    alone = orrery.run(QUEUE, run=7)
    assert alone.summary.loc["waited", "mean"] == means.loc[7, 0]
    assert "&lt;s&gt;" in alone._repr_html_() and "<script" not in alone.report()._repr_html_()
    assert set(orrery.run(QUEUE, until="20s").runs["time"]) == {20}
    assert "start" in set(orrery.run(QUEUE, trace=True).events["kind"])


def test_verdicts() -> None:
    check = {"id": "low", "kind": "stat", "signal": "x", "stat": "mean", "at_most": 0.5}
    result = orrery.run(DECAY | {"expect": [check]}, sweep={"k": [1, 5]})
    assert list(result.verdicts["status"]) == ["fail", "pass"] and "low" in repr(result)
    assert "low" in pickle.loads(pickle.dumps(result))._repr_html_()


def test_a_dataframe_of_points() -> None:
    points = pd.DataFrame(np.random.default_rng(0).uniform(0.5, 2, (3000, 2)), columns=["k", "x0"])
    runs = orrery.run(DECAY, sweep=points).runs
    assert runs[["k", "x0"]].equals(points)
    assert np.allclose(runs["x.final"], points["x0"] * np.exp(-points["k"]), rtol=1e-5)
    worded = orrery.run(DECAY, sweep=pd.DataFrame({"k": ["2 * x0", "3"], "duration": pd.to_timedelta([1, 2], "s")}))
    assert list(worded.points["k"]) == ["2 * x0", 3]
    assert list(worded.runs["x.final"]) == pytest.approx(np.exp([-2, -6]), rel=1e-4)


def test_a_swept_seed_keeps_its_digits() -> None:
    seeds = [2**60 + 1, 2**60 + 2]
    swept = orrery.run(QUEUE, runs=1, sweep=pd.DataFrame({"seed": seeds})).runs["service"]
    assert list(swept) == [orrery.run(QUEUE, runs=1, seed=seed).runs["service"][0] for seed in seeds]


def test_a_dict_reads_its_files_and_takes_numpy_values(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("part.yaml").write_text("parameters: {k: 1}", encoding="utf-8")
    source = {"include": Path("part.yaml"), "duration": datetime.timedelta(seconds=2), "runs": np.int64(2),
              "continuous": {"x": {"initial": np.float32(2), "rate": "-k * x"}, "y": {"initial": 0, "rate": 1}}}
    result = orrery.run(source, set={"k": np.float64(0.5), "output.signals": ["x"]})
    assert result.summary.loc["x", "final"] == pytest.approx(2 / np.e, rel=1e-5)
    assert list(result.series.columns) == ["run", "time", "x"]


HOURS = pd.date_range("2024-01-01", periods=3, freq="60min")
CURVES: list[Any] = [
    pd.DataFrame({"t": [0, 3600, 7200], "v": [0, np.nan, 8]}),
    pd.DataFrame({"v": [0, 4, 8]}, index=HOURS),
    pd.DataFrame({"t": HOURS.astype(str), "v": [0, 4, 8]}),
    pd.Series([0, 4, 8], index=HOURS - HOURS[0]),
    np.array([[0, 0], [7200, 8]]),
    {"x": np.array([0, 2]), "y": [0, 8], "x_unit": "1h"},
    {"rows": pd.DataFrame({"a": [1, 1], "v": [0, 8], "t": [0, 7200]}), "x": "t", "y": "v"},
]


@pytest.mark.parametrize("curve", CURVES)
def test_tables_from_data(curve: Any) -> None:
    model = {"duration": "2h", "continuous": {"total": {"initial": 0, "rate": "flow(time) / 1h"}}}
    for result in orrery.run(model | {"tables": {"flow": curve}}), orrery.run(model, tables={"flow": curve}):
        assert result.summary.loc["total", "final"] == pytest.approx(8)


def test_a_frames_columns_are_looked_up_as_a_files_are(tmp_path: Path) -> None:
    results = {"a": "wide.u(0.5) + wide.v(1.5)", "b": "pair.u(1.5)", "c": "grid.z(0.5, 1)", "d": "by.z(hard)"}
    model = {"duration": 2, "sets": {"grade": ["soft", "hard"]}, "results": results}
    wide = pd.DataFrame({"t": [0, 1, 2], "u": [1, 3, 4], "v": [10, 20, 50]})
    tables: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
        "wide": (wide, {"x": "t", "y": "u"}), "pair": (wide[["t", "u"]], {}),
        "grid": (pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 2, 0, 2], "z": [0, 2, 4, 6]}), {"grid": ["a", "b"]}),
        "by": (pd.DataFrame({"grade": ["hard", "soft"], "z": [7, 5]}), {"key": "grade"})}
    for name, (frame, _) in tables.items():
        frame.to_csv(tmp_path / name, index=False)
    given = orrery.run(model | {"tables": {name: keys | {"rows": frame} for name, (frame, keys) in tables.items()}})
    read = orrery.run(model | {"tables": {name: tables[name][1] | {"file": tmp_path / name} for name in tables}})
    assert list(given.summary["final"]) == list(read.summary["final"]) == [37, 3.5, 3, 7]


def test_a_sweeps_index_counts_if_it_can_be_set() -> None:
    points = pd.DataFrame({"case": ["a", "b"], "k": [1.0, 2.0], "x0": [3.0, 4.0]})
    assert orrery.run(DECAY, sweep=points.set_index(["case", "k"])).points.equals(points[["k", "x0"]])
    assert orrery.run(DECAY, sweep=points["k"]).points.equals(points[["k"]])


def test_new_data_keeps_a_tables_other_keys() -> None:
    source = """
        duration: 4
        sets: {grade: [soft, hard]}
        tables:
          flow: {rows: [[0, 9], [1, 9]], interpolation: step}
          recipe: {columns: [grade, heat], rows: [[soft, 1], [hard, 2]], key: grade}
        variables: {heat: recipe.heat(hard), n: 0}
        continuous: {total: {initial: 0, rate: flow(time)}}
        processes: {p: {start: {table: orders}, steps: [set: {n: n + 1}]}}
    """
    finals = orrery.run(source, tables={
        "flow": pd.Series([1, 3], index=[0, 1]), "orders": np.array([1, 2, 9]),
        "recipe": pd.DataFrame({"grade": ["hard", "soft"], "heat": [70, 50]})}).summary["final"]
    assert list(finals[["total", "heat", "n"]]) == pytest.approx([10, 70, 2])


def test_a_failed_run_raises_and_keeps_the_others() -> None:
    source = "runs: 20\nprocesses: {p: {start: 0, steps: [{wait: 'normal(1, 2)'}, {tally: {t: time}}]}}"
    with pytest.raises(orrery.RunError, match=r"scenario:2:\d+: run \d+ failed.*cannot wait") as raised:
        orrery.run(source)
    error = pickle.loads(pickle.dumps(raised.value))
    runs = error.result.runs
    assert error.problems[0].line == 2 and 0 < (runs["status"] == "failed").sum() == runs["failure"].count() < 20
    assert "left out" in orrery.run(source, check=False).caveats


def test_a_pickled_result_can_still_run_again() -> None:
    result = orrery.run(QUEUE, tables={"unused": np.arange(3)}, sweep=pd.DataFrame({"servers": [1, 2]}))
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert repr(copy) == repr(result) and copy.runs.equals(result.runs) and copy.series.equals(result.series)
    assert copy.differences().equals(result.differences())


LOOP: dict[str, Any] = {}
LOOP["environments"] = {"a": LOOP}


@pytest.mark.parametrize("source, options, kind, message", [
    ("duration: 5\nresorces: {}", {}, orrery.ScenarioError, "scenario:2:1: .*did you mean 'resources'"),
    ({"variables": {"a": "1 + b"}}, {}, orrery.ScenarioError, "variables.a:1:5: unknown name 'b'"),
    ({"variables": {"a": print}}, {}, orrery.ScenarioError, "variables.a: .*cannot hold"),
    ({"tables": {"t": pd.DataFrame()}}, {}, orrery.ScenarioError, "tables.t:"),
    ({"tables": {"t": np.array(["a"])}}, {}, orrery.ScenarioError, r"tables.t.rows\[0\]\[0\]:.*'a'"),
    ({"tables": {"t": np.array([])}}, {}, orrery.ScenarioError, "tables.t:"),
    ({"duration": "1\0 + 2"}, {}, orrery.UsageError, "NUL"),
    (LOOP, {}, orrery.LimitError, "contains itself"),
    ("no_such_file.yaml", {}, OSError, "no_such_file.yaml"),
    (42, {}, TypeError, "a source is"),
    (DECAY, {"set": {"kk": 1}}, orrery.ScenarioError, "cannot set 'kk'"),
    (DECAY, {"sweep": pd.DataFrame({"kk": [1]})}, orrery.ScenarioError, "cannot set 'kk'"),
    (DECAY, {"sweep": pd.DataFrame({"k": []}, dtype=float)}, orrery.ScenarioError, "no points"),
    (DECAY, {"set": {"k": 2}, "sweep": {"k": [1]}}, orrery.UsageError, "both set and swept"),
    (DECAY, {"tables": {"t": pd.DataFrame([[0, 1]], columns=["a", "a"])}}, orrery.ScenarioError, "same title"),
    (DECAY, {"runs": 0}, orrery.UsageError, "runs needs a whole number"),
    (DECAY, {"seed": -1}, orrery.UsageError, "seed needs a whole number"),
    (DECAY, {"keep": "rows"}, orrery.UsageError, "keep must be one of"),
    (DECAY, {"keep": True}, orrery.UsageError, "keep must be one of"),
    (DECAY, {"view": "raw"}, orrery.UsageError, "view must be one of"),
    (DECAY, {"set": ["k=2"]}, orrery.UsageError, "set needs a dict"),
    (DECAY, {"tables": pd.DataFrame({"x": [1]})}, orrery.UsageError, "tables needs a dict"),
    (DECAY, {"until": None}, orrery.UsageError, "a time is"),
    (DECAY, {"until": -1}, orrery.UsageError, "before time 0"),
])
def test_mistakes(source: Any, options: dict[str, Any], kind: type[Exception], message: str) -> None:
    with pytest.raises(kind, match=message):
        orrery.run(source, **options)


def test_describe_and_version(tmp_path: Path) -> None:
    command = Command(tmp_path)
    assert orrery.describe("pid") == command("describe", "pid").stdout
    assert orrery.__version__ in command("--version").stdout
