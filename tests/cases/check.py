#!/usr/bin/env python3
"""Runs scenario cases through the orrery command and compares them with their header lines.

usage: check.py [--invariants] ORRERY PATH...     (a PATH is a case, or a folder of cases)

    # expect: NAME.STATISTIC = 1.5            from "values"; within 1e-6, relative above 1
    # expect: NAME@TIME[:RUN] = 1.5 +- 0.1    from series.csv
    # expect: across NAME.STATISTIC.FIELD >= 3
    # expect: work KEY <= 100
    # expect: time = 12
    # refuse: WORD...                         exit status 1, and each word on standard error

--invariants also requires identical results from both kernels, from one and two threads, and
from a run that is cut by a snapshot and resumed.
"""
import csv
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LIMIT_S = 60
EXPECT = re.compile(r"(.+?) (=|<=|>=) (\S+)(?: \+- (\S+))?$")
Result = tuple[dict[str, Any], list[dict[str, str]]]


class Mismatch(Exception):
    pass


def call(orrery: Path, case: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(orrery), *arguments], cwd=case.parent, capture_output=True, text=True, timeout=LIMIT_S)


def result(orrery: Path, case: Path, *arguments: str) -> Result:
    if arguments[0] == "run":
        arguments += tuple(" ".join(re.findall(r"^# options: (.*)", case.read_text("utf-8", "replace"), re.M)).split())
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        done = call(orrery, case, *arguments, "--json", "--out", str(out))
        if done.returncode != 0:
            raise Mismatch(f"exit status {done.returncode}: {' '.join(done.stderr.split())[:200]}")
        with open(out / "series.csv", newline="", encoding="utf-8") as series:
            return json.loads(done.stdout), list(csv.DictReader(series))


def look_up(reference: str, found: Result) -> float:
    summary, rows = found
    if reference == "time":
        return float(summary["time"])
    if reference.startswith("work "):
        return float(summary["work"][reference[5:]])
    if reference.startswith("across "):
        name, statistic, field = reference[7:].rsplit(".", 2)
        return float(summary["across"][name][statistic][field])
    if "@" in reference:
        name, _, place = reference.partition("@")
        time, _, run = place.partition(":")
        for row in rows:
            if int(row["run"]) == int(run or 0) and math.isclose(float(row["time"]), float(time), abs_tol=1e-9):
                return float(row[name])
        raise Mismatch(f"no row for {reference}")
    name, statistic = reference.rsplit(".", 1)
    return float(summary["values"][name][statistic])


def compare(line: str, found: Result) -> None:
    parsed = EXPECT.match(line)
    if not parsed:
        raise Mismatch(f"cannot read '{line}'")
    reference, relation, text, margin = parsed.groups()
    wanted, got = float(text), look_up(reference, found)
    tolerance = float(margin) if margin else 1e-6 * max(1.0, abs(wanted))
    if not {"=": abs(got - wanted) <= tolerance, "<=": got <= wanted, ">=": got >= wanted}[relation]:
        raise Mismatch(f"wanted {line}, got {got!r}")


def essence(found: Result) -> object:
    summary, rows = found
    return summary["time"], summary["values"], summary.get("across"), sorted(tuple(row.items()) for row in rows)


def check_invariants(orrery: Path, case: Path, whole: Result) -> None:
    for options in ("--kernel interpreted --threads 1", "--kernel compiled --threads 2"):
        if essence(result(orrery, case, "run", case.name, *options.split())) != essence(whole):
            raise Mismatch(f"the result changes with {options}")
    with tempfile.TemporaryDirectory() as scratch:
        snapshot, cut = str(Path(scratch) / "cut"), repr(whole[0]["time"] * 0.37)
        _, early = result(orrery, case, "run", case.name, "--until", cut, "--snapshot", snapshot)
        summary, late = result(orrery, case, "resume", snapshot)
    if essence((summary, early + late)) != essence(whole):
        raise Mismatch(f"the result changes when resumed at {cut}")


def check(orrery: Path, case: Path, invariants: bool) -> None:
    text = case.read_text(encoding="utf-8")
    if refusal := re.search(r"^# refuse: (.+)$", text, re.M):
        done = call(orrery, case, "run", case.name)
        if done.returncode != 1 or not all(word in done.stderr for word in refusal[1].split()):
            raise Mismatch(f"wanted status 1 and '{refusal[1]}', got {done.returncode}: {done.stderr[:200]!r}")
        return
    expectations = re.findall(r"^# expect: (.+)$", text, re.M)
    if not expectations:
        raise Mismatch("the case expects nothing")
    whole = result(orrery, case, "run", case.name)
    for line in expectations:
        compare(line, whole)
    if invariants:
        check_invariants(orrery, case, whole)


def main() -> int:
    arguments = [argument for argument in sys.argv[1:] if argument != "--invariants"]
    if len(arguments) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    orrery, *paths = (Path(argument).resolve() for argument in arguments)
    cases = [case for path in paths for case in (sorted(path.glob("*.yaml")) if path.is_dir() else [path])]
    failed = 0
    for case in cases:
        try:
            check(orrery, case, "--invariants" in sys.argv)
        except (Mismatch, KeyError, TypeError, ValueError, OSError, subprocess.TimeoutExpired) as problem:
            print(f"{case.parent.name}/{case.stem}: {type(problem).__name__}: {problem}")
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
