"""Each folder includes and calls only what lies below it, and all headers can be included together."""
import graphlib
import json
import os
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest
from conftest import ROOT

BUILD = Path(os.environ.get("ORRERY", ROOT / "build/cli/orrery")).resolve().parents[1]
LIBRARY = ["core", "events", "ode", "environments"]
PROGRAMS = ["cli", "examples", "python", "tests/bench"]

# What each layer may use, besides itself and whatever those may use in turn. A file is in its longest match.
MAY_USE: dict[str, list[str]] = {
    "include": [],
    "core": ["include"],
    "events": ["core"],
    "ode": ["core"],
    "environments/names": ["include"],
    "environments/scenario": ["environments/names"],
    "environments/model": ["events", "ode", "environments/scenario"],
    "environments/runtime": ["environments/model"],
    "environments/linear": ["environments/runtime"],
    "environments/snapshot": ["environments/runtime"],
    "environments/start": ["environments/linear", "environments/snapshot"],
    "environments/experiment": ["environments/start"],
    "environments/api": ["environments/experiment"],
    **{program: ["include"] for program in PROGRAMS},
    "python": ["cli"],
}
# These layers may also call what the public headers declare, wherever that is defined.
ON_THE_PUBLIC_API = ["environments/names", "environments/scenario", *PROGRAMS]
# A guard's crossing flips a condition, and a condition adds guards, so these two folders are one module.
PART_OF = {"environments/runtime/continuous": "environments/runtime"}
# These give rival meanings to the macros in which formulas are written, so a source includes only one.
ARITHMETICS = {Path("core/vector.h"), Path("core/ir/scalar_ops.h")}

Use = tuple[Path, Path, str]  # a file, the file that it uses, and the header or symbol by which it does


def files(folders: list[str], *suffixes: str) -> list[Path]:
    found = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in suffixes)
    return sorted(path.relative_to(ROOT) for path in found)


def layer_of(path: Path) -> str:
    layers = [layer for layer in MAY_USE if path.is_relative_to(layer)]
    assert layers, f"{path} is in no layer"
    return max(layers, key=len)


def below(layer: str) -> set[str]:
    return {layer}.union(*map(below, MAY_USE[layer]))


@pytest.fixture(scope="module")
def commands() -> list[tuple[Path, Any]]:
    """Each source of the library and the programs, with its entry in the build's compilation database."""
    sources = {ROOT / path: path for path in files(LIBRARY + PROGRAMS, ".c", ".cpp")}
    entries = json.loads((BUILD / "compile_commands.json").read_text(encoding="utf-8"))
    return [(sources[path], entry) for entry in entries if (path := (BUILD / entry["file"]).resolve()) in sources]


@pytest.fixture(scope="module")
def includes() -> list[Use]:
    return [
        (source, header.relative_to(ROOT), name)
        for source in files(["include", *LIBRARY, *PROGRAMS], ".c", ".h", ".cpp")
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', (ROOT / source).read_text(encoding="utf-8"), re.M)
        for header in ((ROOT / source.parent / name).resolve(), (ROOT / name).resolve(),
                       *([ROOT / "cli" / name] if source.is_relative_to("python") else []))
        if header.is_file()
    ]


@pytest.fixture(scope="module")
def calls(commands: list[tuple[Path, Any]]) -> list[Use]:
    """The undefined symbols of each built object, with the file of the library that defines them."""
    defined, wanted = {}, []
    for source, entry in commands:
        in_library = source.parts[0] in LIBRARY
        if not in_library and not (BUILD / entry["output"]).exists():
            continue
        listing = subprocess.run(["nm", "-gP", BUILD / entry["output"]], capture_output=True, text=True, check=True)
        for symbol, kind, *_ in map(str.split, listing.stdout.splitlines()):
            if kind == "U":
                wanted.append((source, symbol))
            elif in_library and symbol.startswith("orr_"):
                defined[symbol] = source
    assert "orr_env_run" in defined
    return [(source, defined[symbol], symbol) for source, symbol in wanted if symbol in defined]


def upward(uses: list[Use]) -> list[str]:
    return [f"{user} uses {name}" for user, used, name in uses if layer_of(used) not in below(layer_of(user))]


def test_includes_point_downwards(includes: list[Use]) -> None:
    assert includes
    assert not upward(includes)


def test_calls_point_downwards(calls: list[Use]) -> None:
    headers = "".join((ROOT / path).read_text(encoding="utf-8") for path in files(["include"], ".h"))
    public = set(re.findall(r"\borr_\w+", headers))
    assert not upward([use for use in calls if not (layer_of(use[0]) in ON_THE_PUBLIC_API and use[2] in public)])


def test_python_declares_only_what_is_public() -> None:
    """Python reaches C through these declarations alone."""
    def names(paths: list[Path]) -> set[str]:
        texts = ((ROOT / path).read_text(encoding="utf-8") for path in paths)
        return set(re.findall(r"\b(?:orr|cli|py)_\w+", "".join(texts), re.I))

    declared = names(files(["python"], ".cdef"))
    assert "orr_env_fork" in declared
    assert not declared - names(files(["include", "cli", "python"], ".h"))
    assert not {name for name in declared if name.lower().startswith("orr_")} - names(files(["include"], ".h"))


def test_no_folders_form_a_circle(includes: list[Use], calls: list[Use]) -> None:
    reasons: dict[str, dict[str, str]] = defaultdict(dict)
    for user, used, name in includes + calls:
        upper, lower = (PART_OF.get(str(path.parent), str(path.parent)) for path in (user, used))
        if upper != lower:
            reasons[upper][lower] = f"{user} uses {name}"
    try:
        graphlib.TopologicalSorter(reasons).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        pytest.fail("; ".join(reasons[upper][lower] for lower, upper in zip(circle, circle[1:])))


def test_all_headers_can_be_included_together(commands: list[tuple[Path, Any]], includes: list[Use]) -> None:
    """Templates are left out: those named NAME.inc.h, the arithmetics, and whatever includes one of these."""
    templates = ARITHMETICS | {path for path in files(LIBRARY, ".h") if path.name.endswith(".inc.h")}
    while more := {user for user, used, _ in includes if used in templates} - templates:
        templates |= more
    headers = [path for path in files(["include", *LIBRARY], ".h") if path not in templates]
    words = shlex.split(dict(commands)[Path("environments/model/model.c")]["command"])
    check = [*words[: words.index("-MD")], "-Werror", "-fdiagnostics-color=never", "-fsyntax-only", "-xc", "-"]
    for order in (headers, headers[::-1]):
        # The timeline's private members are open only to a source that includes this header first.
        text = "".join(f'#include "{path}"\n' for path in ["events/internal.h", *order])
        done = subprocess.run(check, input=text, cwd=BUILD, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
