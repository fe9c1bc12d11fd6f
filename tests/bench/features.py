"""Times each feature from C, the command and Python, at a usual size and at ten times that, as a Markdown table.

usage: features.py ORRERY_BENCH [FEATURE...]

The command and the package are taken from the same build. Times are processor time on one thread, with the kernel cache
as it is. They are of a whole process, but in Python they leave out starting it and its imports.
"""
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from feature_scenarios import FEATURES, Feature

REPEATS, ENOUGH_S = 2, 0.3


@dataclass(frozen=True)
class Job:
    workload: str  # of scenario_file.c
    commands: list[str]
    python: str


RUN, OUT = "run scenario.yaml --threads 1", "run scenario.yaml --threads 1 --force --out out"
RESULT = "orrery.run('scenario.yaml', threads=1{})"
JOBS = {
    "check": Job("file_checked", ["check scenario.yaml"], ""),
    "run": Job("file_run", [RUN], RESULT.format("") + ".summary"),
    "json": Job("file_run", [RUN + " --json"], RESULT.format("") + ".differences()"),
    "files": Job("file_recorded", [OUT], RESULT.format(", keep=['series', 'records']") + ".series"),
    "hdf5": Job("file_recorded", [OUT + " --series hdf5"], ""),
    "report": Job("file_recorded", [OUT + " --series none"], RESULT.format("") + ".report().save('report.html')"),
    "linearize": Job("file_linearized", ["linearize scenario.yaml --inputs feed --outputs outlet"],
                     "orrery.start('scenario.yaml').linearize('feed', 'outlet')"),
    "what_if": Job("file_branched", [RUN + " --until 30 --force --snapshot saved.orr",
                                     "resume saved.orr --threads 1 --change feed=2"], ""),
}
TIMED_PYTHON = "import orrery, time\nstart = time.process_time()\n{}\nprint(time.process_time() - start)"


def finish(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Runs it with its output in the file `printed`. Gives its seconds and its MB."""
    with open("printed", "w") as printed, subprocess.Popen(command, stdout=printed, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def cost(commands: Sequence[Sequence[str | Path]]) -> tuple[float, float]:
    """The least seconds that they take together in a few tries, and the most MB that one holds."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < ENOUGH_S:
        seconds, megabytes = zip(*map(finish, commands))
        times.append(sum(seconds))
    return min(times), max(megabytes)


def python_cost(code: str, build: Path) -> float:
    finish([sys.executable, "-c", TIMED_PYTHON.format(code)],
           {**os.environ, "PYTHONPATH": str(build / "python"), "OPENBLAS_NUM_THREADS": "1"})
    return float(Path("printed").read_text())


def cells(feature: Feature, bench: Path) -> list[str]:
    build, job = bench.parents[2], JOBS[feature.job]
    from_c, from_command, from_python, memory = [], [], [], []
    for size in (feature.size, 10 * feature.size):
        Path("scenario.yaml").write_text(feature.scenario(size))
        seconds, megabytes = cost([[build / "cli/orrery", *command.split()] for command in job.commands])
        from_command.append(seconds * 1000)
        memory.append(megabytes)
        from_c.append(cost([[bench, job.workload]])[0] * 1000)
        if job.python and any(build.glob("python/orrery/_native*.so")):
            from_python.append(python_cost(job.python, build) * 1000)
    pairs = ("; ".join(f"{value:,.0f}" for value in pair) for pair in (from_c, from_command, from_python, memory))
    return [feature.name, f"{feature.size:,}", *pairs]


def print_table(bench: Path, chosen: Sequence[str] = ()) -> None:
    print("| Feature | N | From C, ms | From the command | From Python | The command's memory, MB |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for feature in FEATURES:
            if not chosen or feature.key in chosen:
                print("|", " | ".join(cells(feature, bench)), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= {feature.key for feature in FEATURES}:
        sys.exit(f"{__doc__}\nThe features are {', '.join(feature.key for feature in FEATURES)}.")
    print_table(Path(sys.argv[1]).resolve(), sys.argv[2:])
