"""The manual's snippets run and print what it shows, its recipes agree with theory, and its links resolve.

The blocks of a page run in order, in one scratch folder that has the examples:

- `yaml` is run, unless a later block of the page names it. A first line such as `# desk.yaml` gives it its name.
- `csv title=NAME` is saved under that name.
- `console` holds commands after `$ `, each followed by what it prints.
- `c` is a whole program, and a page's `python` blocks are one session. A `text` block after either is what it prints.
- `sh` and `ini` build and install Orrery, as test_install.py does. The job script for a cluster has its own test.

Shown output that ends with `...` is a selection of the lines.
"""
import contextlib
import io
import json
import math
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from conftest import ROOT, Command

PAGES = {str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
         for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
FENCE = re.compile(r"^```(\w*)(?: title=(\S+))?\n(.*?)^```$", re.M | re.S)


class Block(NamedTuple):
    language: str
    name: str
    text: str
    shown: str


def blocks(page: str) -> Iterator[Block]:
    found = FENCE.findall(page)
    for (language, title, text), following in zip(found, [*found[1:], ("", "", "")]):
        named = re.match(r"# (\S+\.yaml)\n", text)
        yield Block(language, named[1] if named else title, text, following[2] if following[0] == "text" else "")


class Reader:
    """Does what a page says, in a scratch folder."""

    def __init__(self, orrery: Command) -> None:
        self.orrery = orrery
        self.session: dict[str, Any] = {}
        shutil.copytree(ROOT / "examples", orrery.folder / "examples")

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        program = Path(self.orrery.program).resolve()
        build = program.parent.parent
        paths = {"PATH": f"{program.parent}:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(build),
                 "PKG_CONFIG_PATH": f"{build}/meson-uninstalled:{os.environ.get('PKG_CONFIG_PATH', '')}"}
        return subprocess.run(command, shell=True, cwd=self.orrery.folder, env=os.environ | paths, encoding="utf-8",
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)

    def check(self, printed: str, shown: str) -> None:
        actual, expected = ([line.split() for line in text.splitlines()] for text in (printed, shown))
        if expected[-1:] == [["..."]]:
            rest = iter(actual)
            assert all(line in rest for line in expected[:-1]), printed
        else:
            assert not shown or actual == expected, printed

    def command(self, command: str, shown: str) -> None:
        done = self.shell(command)
        assert done.returncode == (": error: " in shown), f"{command}\n{done.stdout}"
        self.check(done.stdout, shown)

    def read(self, page: str, languages: set[str]) -> None:
        found = list(blocks(page))
        for position, block in enumerate(found):
            if block.name:
                self.orrery.write(block.text, block.name)
            if block.language not in languages:
                continue
            if block.language == "yaml":
                if not (block.name and any(block.name in later.text for later in found[position + 1:])):
                    assert self.orrery.summary(block.text)["status"] in ("finished", "stopped", "ran dry")
            elif block.language == "console":
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.M):
                    self.command(command, shown)
            elif block.language == "c":
                self.orrery.write(block.text, "main.c")
                self.command("cc -Wall -Werror main.c $(pkg-config --cflags --libs orrery) && ./a.out", block.shown)
            else:
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    exec(block.text, self.session)
                self.check(printed.getvalue(), block.shown)


def pages_with(*languages: str) -> list[str]:
    return [name for name, page in PAGES.items() if any(block.language in languages for block in blocks(page))]


@pytest.mark.parametrize("name", pages_with("yaml", "console"))
def test_scenarios_and_commands(orrery: Command, name: str) -> None:
    Reader(orrery).read(PAGES[name], {"yaml", "console"})


@pytest.mark.parametrize("name", pages_with("c"))
def test_programs(orrery: Command, name: str) -> None:
    Reader(orrery).read(PAGES[name], {"c"})


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("name", pages_with("python"))
def test_python_sessions(orrery: Command, monkeypatch: pytest.MonkeyPatch, name: str) -> None:
    monkeypatch.chdir(orrery.folder)
    Reader(orrery).read(PAGES[name], {"python"})


@pytest.mark.skipif("MPIRUN" not in os.environ, reason="built without MPI")
def test_the_job_script(orrery: Command, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # Open MPI does not free all its memory
    script, = (block.text for block in blocks(PAGES["docs/experiments.md"]) if block.language == "sh")
    orrery.write("{duration: 1, variables: {x: 1}, output: {every: 1}}", "plant.yaml")
    Reader(orrery).command(script, "")
    assert json.loads((orrery.folder / "results/summary.json").read_text())["counted"] == 100000


@pytest.mark.parametrize("name", PAGES)
def test_no_block_escapes(name: str) -> None:
    assert "```" not in FENCE.sub("", PAGES[name])
    languages = {block.language for block in blocks(PAGES[name])}
    assert languages <= {"yaml", "csv", "console", "c", "python", "text", "sh", "ini"}


def anchors(page: str) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)$", FENCE.sub("", page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_resolve(name: str) -> None:
    def resolves(link: str) -> bool:
        file, _, anchor = link.partition("#")
        target = ((ROOT / name).parent / file).resolve() if file else ROOT / name
        return target.exists() and (not anchor or anchor in anchors(target.read_text(encoding="utf-8")))

    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", FENCE.sub("", PAGES[name])))
    assert not [link for link in links if not resolves(link)]


def test_the_readme_lists_every_page() -> None:
    assert not [name for name in PAGES if name.startswith("docs/") and f"]({name})" not in PAGES["README.md"]]


def recipe(orrery: Command, name: str) -> Any:
    Reader(orrery).read(PAGES["docs/recipes.md"], set())
    return json.loads(orrery("run", f"{name}.yaml", "--json").stdout)


@pytest.mark.parametrize("name, result, statistic, exact", [
    ("breakdowns", "per_hour", "final", 10 * 9 / (9 + 1)),
    ("breakdowns", "press.down_share", "mean", 1 / (9 + 1)),
    ("batching", "rack.size", "mean", (6 - 1) / 2),
    ("batching", "loads_per_day", "final", 24 * 6 / 6),
    ("warm-up", "waited", "mean", 4 * 0.8 / (1 - 0.8)),
])
def test_a_recipes_interval_holds_the_exact_value(orrery: Command, name: str, result: str, statistic: str,
                                                  exact: float) -> None:
    low, high = recipe(orrery, name)["across"][result][statistic]["ci95"]
    assert low < exact < high and high - low < 0.15 * exact


@pytest.mark.parametrize("name, result, statistic, exact", [
    ("shifts", "waited", "max", 8),
    ("shifts", "packer.utilization", "mean", 48 * 0.5 / (3 * 8 + 2 * 8)),
    ("recycle", "A", "min", 10 / (0.1 * 30 + 2 * 5)),
    ("recycle", "A", "final", 13 / (0.1 * 30 + 2 * 5)),
    ("cascade", "temperature", "final", 80),
    ("cascade", "FC", "final", 80 / 2 / 0.8),
])
def test_a_recipe_gives_the_exact_value(orrery: Command, name: str, result: str, statistic: str, exact: float) -> None:
    assert math.isclose(recipe(orrery, name)["values"][result][statistic], exact, rel_tol=1e-6)
