"""What worked with release 0.1.0 still does, apart from the changelog's upgrade steps.

0.1.0.tar.xz has that release's examples and the snippets of its manual, and what the release made of them:

    NAME.yaml      a scenario; PAGE-N is a page's Nth, from 0
    NAME.json      the figures of its first run
    NAME.snapshot  the same at 43.7 % of its time, with `--runs 2` if it has `runs`
    NAME.c, .txt   a program, and what it printed
"""
import json
import os
import re
import shlex
import subprocess
import tarfile
from pathlib import Path
from typing import Any

import pytest
from conftest import ROOT, Command

with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
    FILES = {member.name: file.read() for member in archive if (file := archive.extractfile(member))}

OLD_PLAN = {"\nplan:": "\nplan:\n  order: written"}
UPGRADES = {
    "homeostat": OLD_PLAN | {"    campaign:": "    includes_over: true\n    campaign:",
                             "template: reactor,": "template: reactor, max_residence: 6h,"},
    "templates-1": OLD_PLAN | {"campaign:": "includes_over: true, campaign:"},
}
# The changelog gives no way back to the old `warmup: auto`, or to tasks that renew less.
CHANGED = {"experiments-0", "overlapping_faults"}


def names(suffix: str) -> list[str]:
    return [name.removesuffix(suffix) for name in FILES if name.endswith(suffix)]


@pytest.fixture
def orrery(tmp_path: Path) -> Command:
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    return Command(tmp_path)


def assert_same_ends(name: str, summary: Any) -> None:
    """Solvers may take other steps, within their tolerance."""
    for result, figures in json.loads(FILES[f"{name}.json"]).items():
        found = {figure: summary["values"][result][figure] for figure in figures}
        assert found == pytest.approx(figures, rel=1e-6, abs=1e-9), result


@pytest.mark.parametrize("name", names(".snapshot"))
def test_a_snapshot_reaches_the_same_ends(orrery: Command, name: str) -> None:
    assert_same_ends(name, json.loads(orrery("resume", f"{name}.snapshot", "--json").stdout))


@pytest.mark.parametrize("name", names(".yaml"))
def test_a_scenario_reaches_the_same_ends(orrery: Command, name: str) -> None:
    text = FILES[f"{name}.yaml"].decode()
    for old, new in UPGRADES.get(name, {}).items():
        text = text.replace(old, new)
    summary = orrery.summary(text, *["--runs", "2"] * bool(re.search(r"^runs:", text, re.M)))
    if name not in CHANGED:
        assert_same_ends(name, summary)


def test_the_commands_of_the_manual_run(orrery: Command) -> None:
    orrery.write(FILES["tutorial-1.yaml"].decode(), "plant.yaml")
    for command in ["run plant.yaml --until 1h --snapshot plant.orr --out hour-1",
                    "resume plant.orr --until 2h --snapshot plant.orr --out hour-2",
                    "run plant.yaml --runs 3 --out results --snapshot plant.snapshot --checkpoint-every 10min",
                    "run plant.yaml --run 1 --seed 2 --set duration=1h --threads 1 --kernel interpreted --json "
                    "--out results --force --trace --series none",
                    "check plant.yaml", "describe", "describe --schema", "describe functions", "describe steps",
                    "describe distributions", "describe request", "describe reactor"]:
        assert orrery(*command.split()).stdout, command


@pytest.mark.parametrize("name", names(".c"))
def test_programs_print_the_same(orrery: Command, name: str) -> None:
    build = Path(orrery.program).parents[1]
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0", "gsl"], encoding="utf-8")
    subprocess.run(["cc", f"{name}.c", f"-I{ROOT}/include", f"-L{build}", "-lorrery", *shlex.split(flags)],
                   cwd=orrery.folder, check=True)
    printed = subprocess.check_output("./a.out", cwd=orrery.folder, env=os.environ | {"LD_LIBRARY_PATH": str(build)})
    assert printed == FILES[f"{name}.txt"]
