"""Makes seeds from the repository's own scenarios, and runs the fuzz targets on them.

usage: campaign.py BUILD SECONDS|seeded [TARGET...]
"""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The longest input of each target, and how many inputs a seeded run tries.
TARGETS = {"duration": (64, 50000), "expression": (512, 50000), "table": (1024, 10000),
           "scenario": (8192, 2000), "snapshot": (65536, 2000)}

TABLES = [
    "\n0,1\n2,3.5\n",
    "x: Time, y: 3, interpolation: step\nExport\r\n\r\nTime;Flow (kg/s);Level\r\n31.01.2024 08:00;1.234,5;7\r\n"
    "01.02.2024 09:30:15,25;-;8\r\nTotal;;15\r\n",
    "x: [date, time], y: v, dates: mdy\ndate\ttime\tv\n1/2/24\t8:30 PM\t1,234.5\n1/3/24\t1:00 AM\t#N/A\n",
    'decimal: ","\n# note\n"when"|"x"\n2024-01-31T08:00:00+01:00|"1 234,5"\n2024-01-30T08:00Z|2\n',
    "dates: serial\nDate,v\n45352.5,1'234.5\n45353,1.2E3\n",
    'dates: unix, x: 1\n1700000000\n1700000060\n',
    'x_unit: 1h, start: 2024-01-31\nt,v\n36:00:00,1\n37:00:00,2\n',
    'x: 1, y: 2\n"January 31, 2024",1\n"February 1, 2024",2\n31-Mar-2024,3\n',
    "key: [job, op], y: lasts\nJob,Op,Station,Lasts\ngear,1,lathe,10 min\ngear,2,drill,5min\nshaft,1,drill,\n",
    "key: station, y: opens, per: 1h\nstation;opens;note\nDrill;08:30;new\nlathe;9:00;old\n",
    "grid: [speed, flow], y: head\nspeed,flow,head,power\n1,0,10,1\n3,2.5,22,2\n1,2.5,6,3\n3,0,30,4\n",
    "grid: [a, b, c], y: v, interpolation: step\na,b,c,v\n0,0,1,1\n0,1,1,2\n1e3,0,1,3\n1e3,1,1,-4\n",
    "x: released\nreleased,job,due\n2024-01-31 08:00,gear,2024-02-01\n2024-01-31 08:00,shaft,2024-02-03\n",
]
EXPRESSIONS = ["a-b - a - b-1", "TIC-101.cv > 80 and not r[b].t <= é",
               "demand(time) + arrivals(demand) * empirical(demand)", "sum(C[*] * C[*]) + C[ions] * T",
               "argmin(T[*][*] - x) + mean((C[*] - mean(C[*]))^2)", "sum(if(r[*].t > a, C[b + a] / max(C[*]), 0))",
               "if(j > 0, T[ions][j - 1], C[comp.sugar]) + (ions == comp.acid)", "head(x, time) * head.m(y, 1)",
               "if(route.has(salt, b), route.lasts(ions, b), truncated(normal(x, 1), 0, 2))"]


def texts(*patterns: str) -> list[str]:
    return [path.read_text(encoding="utf-8") for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def scenarios() -> list[str]:
    """The cases, examples and tests' files, and the documentation's blocks, without their comments."""
    found = [part for text in texts("tests/**/*.yaml", "examples/*.yaml") for part in text.split("\n---\n")]
    found += re.findall(r"^```yaml[^\n]*\n(.*?)^```$", "".join(texts("docs/*.md")), re.M | re.S)
    return [re.sub(r"^#.*\n", "", text, flags=re.M) for text in found]


def seeds() -> dict[str, list[str]]:
    prose = "".join(texts("docs/*.md") + scenarios())
    values = set(re.findall(r"`([^`\n]+)`", prose) + re.findall(r': "?([^:{}"\n]+)', prose))
    formulas = sorted(value for value in values if re.search(r"[-+*/^(<>]", value))
    unknown = r"\b(?!and\b|or\b|not\b)[A-Za-z_][\w.]*\b(?!\()"
    return {"duration": sorted(value for value in values if re.match(r"\d", value)),
            "expression": EXPRESSIONS + [re.sub(unknown, "x", formula) for formula in formulas],
            "table": TABLES, "scenario": scenarios(), "snapshot": []}


def dictionary(target: str) -> str:
    """The short texts in the sources of the tables that hold a target's vocabulary."""
    language = ["core/expr/*.c", "core/random/distributions.c"]
    sources = {"table": ["environments/scenario/c[es]*.c", "environments/scenario/keys/table_keys.c"],
               "duration": language, "expression": language}.get(
        target, language + ["environments/scenario/keys/*.c", "environments/model/steps/table.c", "core/operators/*.c",
                            "environments/model/continuous/calls.c", "environments/model/results.c"])
    return "\n".join(sorted(set(re.findall(r'"[\w@#/.-]{1,24}"', "".join(texts(*sources))))))


def lay_out(folder: Path, target: str) -> None:
    """Seeds are made afresh; what earlier campaigns found is kept in `found`."""
    for part in "seeds", "scratch":
        shutil.rmtree(folder / part, ignore_errors=True)
    for part in "seeds", "scratch", "found":
        (folder / part).mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(seeds()[target]):
        (folder / "seeds" / str(number)).write_text(text, encoding="utf-8")
    (folder / "dictionary").write_text(dictionary(target), encoding="utf-8")
    (folder / "scratch/.fuzz-scratch").touch()
    (folder / "scratch/feed.csv").write_text(TABLES[0], encoding="utf-8")
    for pattern in "tests/cases/*/parts/*", "tests/cases/*/*.csv", "examples/*.csv", "examples/*.inc":
        for path in ROOT.glob(pattern):
            shutil.copy(path, folder / "scratch")


def launch(build: Path, target: str, folder: Path, arguments: list[str], **variables: str) -> bool:
    command = [str(build / f"tests/fuzz/fuzz_{target}"), "-timeout=60", f"-artifact_prefix={folder}/", *arguments]
    variables |= {"G_SLICE": "always-malloc", "UBSAN_OPTIONS": "print_stacktrace=1",
                  "ASAN_OPTIONS": "allocator_may_return_null=1:quarantine_size_mb=64"}
    with open(folder / "log", "w") as log:
        status = subprocess.call(command, cwd=folder / "scratch", env=os.environ | variables, stderr=log)
    lines = (folder / "log").read_text(errors="replace").splitlines()
    report = [line for line in lines if not re.match(r"#\d|\tNEW_FUNC|INFO|Running|Executed|0x", line)]
    if status:
        print(f"{target}: failed with status {status}; see {folder}/log", *report[:60], sep="\n", flush=True)
    elif lines[-1].startswith("Done"):
        print(f"{target}: {lines[-1]}", flush=True)
    return status == 0


def fuzz(build: Path, target: str, length: str) -> bool:
    folder = build / "campaigns" / target
    lay_out(folder, target)
    if target == "snapshot":
        sources = folder / "sources"
        lay_out(sources, "scenario")
        paths = sorted(map(str, sources.glob("seeds/*")))
        if not launch(build, "scenario", sources, paths, FUZZ_SNAPSHOTS=str(folder / "seeds")):
            return False
        for path in ROOT.glob("tests/environments/samples/format-1/*.snapshot"):
            shutil.copy(path, folder / "seeds")
    longest, count = TARGETS[target]
    options = [f"-max_len={longest}", "-len_control=0", "-dict=../dictionary"]
    if target == "snapshot":
        options.append("-mutate_depth=1")  # after one that is refused, more would be wasted
    if length != "seeded":
        return launch(build, target, folder, options + [f"-max_total_time={length}", "../found", "../seeds"])
    # With no feedback from coverage or comparisons, the inputs depend on nothing but the seeds.
    paths = sorted(map(str, folder.glob("seeds/*")))
    options += ["-seed=1", f"-runs={count}", "-keep_seed=1", "-entropic=0", "-use_cmp=0", "-use_memmem=0"]
    (folder / "list").write_text(",".join(paths))
    return launch(build, target, folder, options + ["-seed_inputs=@../list"], FUZZ_BLIND="1")


if __name__ == "__main__":
    results = [fuzz(Path(sys.argv[1]).resolve(), target, sys.argv[2]) for target in sys.argv[3:] or TARGETS]
    sys.exit(not all(results))
