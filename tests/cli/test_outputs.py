"""The files of --out, as other programs read them."""
import csv
import json
import math
import os
import random
import resource
import struct
import subprocess
from pathlib import Path

import pytest
from conftest import Command

PLANT = """
duration: 100
runs: 3
parameters: {size: "uniform(1, 2)"}
operators:
  - {id: demand, op: schedule, value: size, unit: t/h}
  - {id: noise, op: ou, std: 1, tau: 5}
  - {id: total, op: sum, inputs: {in0: demand, in1: noise}}
interventions: [{at: 40, target: demand, value: 7}]
resources: {crane: {capacity: 1}}
processes:
  lift: {start: [1, 2], steps: [request: crane, wait: 10]}
"""


def rows_of(path: Path) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_out(orrery: Command, scenario: str, *options: str, out: str = "out") -> Path:
    orrery("run", orrery.write(scenario), "--out", out, *options)
    return orrery.folder / out


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_pandas_finds_the_summary_in_the_rows(orrery: Command) -> None:
    pandas = pytest.importorskip("pandas")
    summary = orrery.summary(PLANT, "--out", "out")
    assert summary == json.loads((orrery.folder / "out/summary.json").read_text())
    series, runs = (pandas.read_csv(orrery.folder / "out" / name) for name in ("series.csv", "runs.csv"))
    assert list(series.columns[:2]) == ["run", "time"] and list(series.time) == 3 * list(range(100))
    assert list(series.groupby("run").total.mean()) == pytest.approx(list(runs["total.mean"]))
    assert list(series[series.time == 0].demand) == list(runs["size"])
    assert runs["total.mean"].var() == pytest.approx(summary["across"]["total"]["mean"]["variance"])


def test_numbers_are_shortest_and_exact(orrery: Command) -> None:
    generator = random.Random(1)
    values = [0.1, 1 / 3, 5e-324, 1.7976931348623157e308, 1e15, 1e22, 2.0**53, -12345.0, 9.5367431640625e-07]
    values += filter(math.isfinite, struct.unpack("300d", generator.randbytes(2400)))
    variables = {f"v{i}": repr(value) for i, value in enumerate(values)}
    out = write_out(orrery, json.dumps({"duration": 1, "output": {"every": 1}, "variables": variables}))
    row, summary = rows_of(out / "series.csv")[0], json.loads((out / "summary.json").read_text())
    for name, value in zip(variables, values):
        assert row[name] == repr(value).removesuffix(".0")
        assert summary["values"][name]["final"] == value


def test_what_is_missing_is_empty_or_null(orrery: Command) -> None:
    out = write_out(orrery, """
duration: 2
operators: [{id: zero, op: constant}, {id: shut, op: gate, inputs: {u: zero, open: zero}}]
""")
    assert [row["shut"] for row in rows_of(out / "series.csv")] == ["", ""]
    assert json.loads((out / "summary.json").read_text())["values"]["shut"]["mean"] is None


def test_the_event_log(orrery: Command) -> None:
    out = write_out(orrery, PLANT)
    events, runs = rows_of(out / "events.csv"), rows_of(out / "runs.csv")
    assert [(row["run"], row["time"], row["old"], row["new"], row["origin"]) for row in events
            if row["target"] == "demand"] == [(run["run"], "40", run["size"], "7", "intervention") for run in runs]
    assert [(row["time"], row["kind"]) for row in events if row["target"] == "crane"] == [
        ("1", "grant"), ("11", "release"), ("11", "grant"), ("21", "release")]
    everything = rows_of(write_out(orrery, PLANT, "--trace", out="traced") / "events.csv")
    assert [row["run"] for row in everything if row["kind"] == "request"] == list("001122")


def test_the_event_log_names_targets_in_full(orrery: Command) -> None:
    out = write_out(orrery, """
duration: 3
environments:
  area:
    units: [{id: FIC-1, template: flow_loop}]
    regimes: {high: {FIC-1.sp: 60}}
    plan: {production: [{at: 1, to: high}], maintenance: [{task: replace_valve, target: FIC-1, at: 1}]}
    interventions: [{at: 2, target: FT-1, fault: sensor_bias}]
""")
    assert [row["target"] for row in rows_of(out / "events.csv") if row["text"]] == [
        "area.plan.regime", "area.FIC-1", "area.FT-1"]


def test_a_run_that_takes_over_logs_who_holds_what(orrery: Command) -> None:
    def holders(out: str) -> list[tuple[str, str]]:
        return [(row["time"], row["process"]) for row in rows_of(orrery.folder / out / "events.csv")
                if row["kind"] == "hold"]

    orrery("run", orrery.write(PLANT), "--until", "5", "--snapshot", "state")
    orrery("resume", "state", "--out", "resumed")
    assert holders("resumed") == [("5", "lift")]
    queue = "resources: {crane: {capacity: 1}}\nprocesses: {lift: {start: 1, steps: [request: crane, wait: 99]}}\n"
    orrery.write(queue, "coarse.yaml")
    write_out(orrery, queue + "duration: 5\ninit: {coarse: {model: coarse.yaml, until: 9}}")
    assert holders("out") == [("0", "lift")]


def test_the_ground_truth(orrery: Command) -> None:
    names = json.loads((write_out(orrery, PLANT) / "truth.json").read_text())["names"]
    assert names["demand"]["unit"] == "t/h" and set(names["total"]["causes"]) == {"demand", "noise"}
    loop = "duration: 10\nlibrary: process@1\nunits: [{id: FIC-101, template: flow_loop}]"
    truth = json.loads((write_out(orrery, loop, out="loop") / "truth.json").read_text())
    roles = {truth["names"][name]["role"] for name in truth["loops"]["FIC-101"]}
    assert {"true", "measured", "setpoint"} <= roles


def test_dated_rows(orrery: Command) -> None:
    out = write_out(orrery, "duration: 2\nvariables: {x: 1}\noutput: {every: 0.5, start: '2024-02-28 23:59:59'}")
    assert [row["datetime"] for row in rows_of(out / "series.csv")] == [
        "2024-02-28T23:59:59", "2024-02-28T23:59:59.500000", "2024-02-29T00:00:00", "2024-02-29T00:00:00.500000"]


def test_a_port_is_not_in_the_loop_that_it_follows(orrery: Command) -> None:
    out = write_out(orrery, """
duration: 1
units: [{id: FIC-1, template: flow_loop}, {id: M-2, template: mixer, inputs: {flow_a: FIC-1.cv}}]
""")
    members = json.loads((out / "truth.json").read_text())["loops"]["FIC-1"]
    assert "FT-1" in members and "M-2.flow_a" not in members


def test_names_stay_text_and_distinct(orrery: Command) -> None:
    note = '=HYPERLINK("a,b")\n</script>\\'
    out = write_out(orrery, json.dumps({
        "duration": 1, "variables": {"run": 5, "run_": 6},
        "operators": [{"id": "x", "op": "schedule", "note": note}],
        "interventions": [{"at": 0, "target": "x", "value": -1, "origin": note}]}))
    row, event = rows_of(out / "series.csv")[0], rows_of(out / "events.csv")[0]
    assert (row["run"], row["run__"], row["run_"]) == ("0", "5", "6")
    assert (event["origin"], event["new"]) == ("'" + note, "-1")
    assert json.loads((out / "truth.json").read_text())["names"]["x"]["note"] == note


def test_the_distribution_of_a_result_is_over_the_runs(orrery: Command) -> None:
    found = orrery.summary("""
{duration: 1, runs: 40, parameters: {u: "uniform(0, 1)"}, results: {cost: 8 * u},
 statistics: {cost: {quantiles: [0.5, 0.99], histogram: {lo: 0, hi: 8, bins: 2}}}}
""", "--out", "out")["distributions"]["cost"]
    costs = sorted(float(row["cost.final"]) for row in rows_of(orrery.folder / "out/runs.csv"))
    assert found["quantiles"]["0.5"] == costs[19] and found["histogram"]["bins"][0] == sum(cost < 4 for cost in costs)
    low, high = found["quantiles_ci95"]["0.5"]
    assert costs[9] < low < costs[19] < high < costs[30] and found["quantiles_ci95"]["0.99"][1] is None


def test_quantiles_and_histograms(orrery: Command) -> None:
    seen = orrery.summary("""
statistics: {seen: {quantiles: [0.5, 0.9], histogram: {lo: 0, hi: 8, bins: 2}}}
processes: {count: {start: 0, steps: [{repeat: 10, do: [tally: {seen: time}, wait: 1]}]}}
""")["distributions"]["seen"]
    assert seen["quantiles"] == {"0.5": 4, "0.9": 8}
    assert seen["histogram"] == {"lo": 0, "hi": 8, "below": 0, "above": 2, "bins": [4, 4]}


def series_option(orrery: Command, name: str) -> list[str]:
    probe = subprocess.run([orrery.program, "run", "absent", "--out", "out", "--series", name], capture_output=True)
    if b"without HDF5" in probe.stderr:
        pytest.skip("built without HDF5")
    return ["--series", name]


def test_hdf5_holds_what_csv_does(orrery: Command) -> None:
    h5py = pytest.importorskip("h5py")
    scenario = PLANT.replace("duration: 100", "duration: 5000\nsweep: {size: [1, 2]}\nvariables: {point: 9, m³/h.a: 1}")
    rows = rows_of(write_out(orrery, scenario) / "series.csv")
    with h5py.File(write_out(orrery, scenario, *series_option(orrery, "hdf5"), out="binary") / "series.h5") as file:
        assert list(file["columns"].asstr()) == list(rows[0])
        assert h5py.h5g.get_objinfo(file["series"].id).mtime == 0
        assert file["series"][:].tolist() == [list(map(float, row.values())) for row in rows]


def test_results_are_replaced_only_by_force(orrery: Command) -> None:
    out = write_out(orrery, PLANT)
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    assert "--force" in orrery("run", "model.yaml", "--seed", "2", "--out", "out", status=1).stderr
    assert contents(out) == before
    write_out(orrery, PLANT, "--force", "--series", "none")
    assert set(contents(out)) == set(before) - {"series.csv"}


@pytest.mark.parametrize("series", ["csv", "hdf5"])
def test_a_full_disk_is_reported_and_spoils_nothing(orrery: Command, series: str) -> None:
    before = contents(write_out(orrery, PLANT))
    done = orrery("run", "model.yaml", "--set", "duration=1e9", "--runs", "1", "--out", "out", "--force",
                  "--kernel", "interpreted", *series_option(orrery, series), status=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)))
    warning, failure = done.stderr.splitlines()
    assert "GB" in warning and "output.every" in warning and failure.endswith("File too large")
    assert contents(orrery.folder / "out") == before


@pytest.mark.skipif(not os.path.exists("/usr/share/i18n/locales/de_DE"), reason="needs the sources of locales")
def test_the_locale_changes_nothing(orrery: Command) -> None:
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", orrery.folder / "de_DE"], check=True)
    german = os.environ | {"LOCPATH": str(orrery.folder), "LC_ALL": "de_DE"}
    german["LSAN_OPTIONS"] = "detect_leaks=0"  # glibc's newlocale() leaks its copy of LOCPATH
    orrery("run", orrery.write(PLANT), "--set", "size=1.5", "--out", "german", env=german)
    assert contents(orrery.folder / "german") == contents(write_out(orrery, PLANT, "--set", "size=1.5"))


@pytest.mark.parametrize("series", ["csv", "hdf5"])
def test_threads_change_no_file(orrery: Command, series: str) -> None:
    options = "--runs", "70", *series_option(orrery, series)
    one, three = (write_out(orrery, PLANT, *options, "--threads", count, out=count) for count in "13")
    assert contents(one) == contents(three)


def test_the_summary_has_the_statistics_that_were_asked_for(orrery: Command) -> None:
    name = orrery.write("""
duration: 4
batches: 2
variables: {stairs: 0}
processes: {climb: {start: 0, steps: [loop: [wait: 1, set: {stairs: time}]]}}
statistics: {stairs: {history: true, quantiles: [1]}}
""")
    stairs = json.loads(orrery("run", name, "--json").stdout)["values"]["stairs"]
    assert stairs["history"] == [[0, 0], [1, 1], [2, 2], [3, 3]]
    assert (stairs["batches"]["min"], stairs["batches"]["max"]) == (0.5, 2.5)
    assert "stairs: 100 % up to 3" in orrery("run", name).stdout


def test_a_history_follows_a_ramp_to_the_end_of_the_run(orrery: Command) -> None:
    values = orrery.summary("""
duration: 5
variables: {v: 0}
interventions: [{at: 1, target: v, value: 8, over: 8}]
statistics: {v: {history: true}}
""")["values"]
    assert values["v"]["history"][-2:] == [[1, 0], [5, 4]]


def test_batches_are_weighted_as_their_results_are(orrery: Command) -> None:
    values = orrery.summary("""
duration: 100
batches: 4
variables: {v: 1}
equations: {e: v}
resources: {r: {capacity: 1, schedule: [[0, 1], [50, 4]]}}
processes: {p: {start: 0, steps: [request: r, wait: 200]}}
interventions: [{at: 25, target: v, value: 0 / 0}, {at: 50, target: v, value: 3}]
""")["values"]
    expected: dict[str, list[float]] = {"r.utilization": [1, 1, 0.25, 0.25], "v": [1, 3, 3], "e": [1, 3, 3]}
    for name, means in expected.items():
        batches = [values[name]["batches"][key] for key in ("count", "min", "max")]
        assert batches == pytest.approx([len(means), min(means), max(means)])


@pytest.mark.parametrize("a, steps", [
    ("{}", "p: {start: 0, steps: [request: a, request: a]}"),
    ("{schedule: [[200, 2]]}", """p: {start: 0, steps: [request: a, wait: 1, request: b]},
        q: {start: 0, steps: [request: b, wait: 1, request: a]}"""),
    ("{}", """p: {start: 0, steps: [request: a, wait: 2, request: {resource: b, rank: -time}]},
        q: {start: 1, steps: [request: {all: [a, b], rank: time}]}"""),
], ids=["own holding", "shift after the end", "changing rank"])
def test_a_deadlock_that_fails_no_run_is_noted(orrery: Command, a: str, steps: str) -> None:
    scenario = f"duration: 100\nruns: 2\nresources: {{a: {a}, b: {{}}}}\nprocesses: {{{steps}}}"
    said = orrery("run", orrery.write(scenario)).stdout
    assert "2 runs ended in a deadlock. In run 0:" in said
    assert "1 of 'p' holding 'a', waiting for the resource" in said
