"""The files that `record` steps write."""
import pytest
from conftest import Command
from test_outputs import contents, rows_of, write_out

CLINIC = """
duration: 3000
runs: 5
sets: {class: [urgent, routine]}
processes:
  door: {start: 0, steps: [loop: [wait: exponential(1), spawn: patient]]}
  patient:
    locals: {arrived: time, kind: bernoulli(0.7)}
    steps:
      - wait: exponential(2)
      - tally: {stay: time - arrived}
      - record: {patients: {class: kind, stay: time - arrived}, exits: {}}
"""


def one_row(fields: str, more: str = "") -> str:
    return f"duration: 5\n{more}\nprocesses: {{p: {{start: 2, steps: [record: {fields}]}}}}"


def test_rows_agree_with_the_tally(orrery: Command) -> None:
    out = write_out(orrery, CLINIC)
    rows = rows_of(out / "patients.csv")
    assert list(rows[0]) == ["run", "time", "class", "stay"] and len(rows_of(out / "exits.csv")) == len(rows)
    assert {row["class"] for row in rows} == {"urgent", "routine"}
    assert sum(row["class"] == "routine" for row in rows) / len(rows) == pytest.approx(0.7, abs=0.02)
    for run in rows_of(out / "runs.csv"):
        stays = [float(row["stay"]) for row in rows if row["run"] == run["run"]]
        assert len(stays) == int(run["stay.count"])
        assert sum(stays) / len(stays) == pytest.approx(float(run["stay.mean"]))


def test_threads_and_pauses_change_no_byte(orrery: Command) -> None:
    whole = contents(write_out(orrery, CLINIC, "--threads", "1"))
    cut = write_out(orrery, CLINIC, "--threads", "3", "--until", "1700", "--snapshot", "cut.orr", out="cut")
    orrery("resume", "cut.orr", "--out", "cut", "--threads", "2")
    assert all(contents(cut)[name] == whole[name] for name in ("patients.csv", "exits.csv"))


def test_steps_children_and_points_share_a_table(orrery: Command) -> None:
    out = write_out(orrery, """
duration: 5
parameters: {n: 1}
sweep: {n: [1, 2]}
processes: {p: {start: 1, steps: [record: {parts: {mass: 3}}]}}
environments:
  cell:
    count: n
    processes: {q: {start: 2, steps: [record: {parts: {size: 4}}]}}
""")
    assert (out / "parts.csv").read_text().splitlines() == [
        "run,time,mass,size,environment,point", "0,1,3,,,0", "0,2,,4,cell[0],0",
        "0,1,3,,,1", "0,2,,4,cell[0],1", "0,2,,4,cell[1],1"]


def test_text_stays_text(orrery: Command) -> None:
    out = write_out(orrery, one_row("{log: {'=1+1': 1, 'a,\"b': 2, time: 3}}"))
    assert (out / "log.csv").read_text() == "run,time,'=1+1,\"a,\"\"b\",time_\n0,2,1,2,3\n"


@pytest.mark.parametrize("fields, cause", [
    ("{'../up': {x: 1}}", "name is that of its file"), ("{'.hidden': {x: 1}}", "name is that of its file"),
    ("{Series: {x: 1}}", "another output"), ("{runs: {x: 1}}", "another output"),
    ("{events: {x: 1}}", "another output"), ("{jobs: {x: 1}, Jobs: {x: 1}}", "differ only in case"),
    ("{jobs: 3}", "must be a map"), ("{jobs: {kind: 2}}", "no label of the set"),
    ("{jobs: {x: nothing}}", "unknown name")])
def test_mistakes_are_refused(orrery: Command, fields: str, cause: str) -> None:
    assert cause in orrery("run", orrery.write(one_row(fields, "sets: {kind: [a, b]}")), status=1).stderr


def test_force_replaces_a_record_but_no_other_file(orrery: Command) -> None:
    scenario = one_row("{orders: {x: 1}}")
    out = write_out(orrery, scenario)
    write_out(orrery, scenario, "--force")
    (out / "orders.csv").write_text("day,orders\n1,2\n")
    assert "not an earlier result" in orrery("run", orrery.write(scenario), "--out", "out", "--force", status=1).stderr
    assert (out / "orders.csv").read_text() == "day,orders\n1,2\n"
