"""Runs an experiment on another thread, while this one shows progress and takes Ctrl-C."""
import math
import sys
import threading
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from ._calls import FilePath, Pointer, call, encode, encode_path, text_list
from ._native import ffi, lib
from ._source import Scenario

Progress = bool | Callable[[float], object] | None

TABLES = {"runs": lib.PY_RUNS, "series": lib.PY_SERIES, "events": lib.PY_EVENTS, "records": lib.PY_RECORDS}
POLL_SECONDS = 0.1
SECONDS_BEFORE_BAR = 0.5


def follow(is_done: Callable[[float], bool], gathering: Pointer, progress: Progress) -> None:
    """`is_done` waits for up to so many seconds."""
    if callable(progress):
        while not is_done(POLL_SECONDS):
            progress(gathering.fraction)
        return
    if is_done(SECONDS_BEFORE_BAR):
        return
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    with tqdm(total=1, leave=False, disable=not progress, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        while not is_done(POLL_SECONDS):
            bar.update(0 if math.isnan(gathering.fraction) else gathering.fraction - bar.n)


def in_background(work: Callable[[], Any], gathering: Pointer, progress: Progress) -> Any:
    """An exception on this thread cancels the work, and goes on once that has stopped."""
    outcome: list[Any] = []
    done = threading.Event()

    def serve() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)
        finally:
            done.set()

    thread = threading.Thread(target=serve, name="orrery")
    try:
        thread.start()
        follow(done.wait, gathering, progress)
    finally:
        gathering.cancel = True
        if thread.ident:
            thread.join()
    if isinstance(outcome[0], Exception):
        raise outcome.pop()
    return outcome.pop()


class Outcome:
    """An experiment that has been run, and the tables that were gathered from it."""

    def __init__(self, experiment: Pointer, status: int, gathering: Pointer, title: str) -> None:
        self.experiment = experiment
        self.gathering = gathering
        self.facts = lib.orr_experiment_facts_of(experiment)
        self.title = ffi.new("char[]", encode(title))
        results = ffi.new("cli_results *", lib.cli_results_of(experiment, status, self.title))
        self.results = ffi.gc(results, lib.cli_results_clear)

    def has(self, table: str) -> bool:
        return not self.gathering.lacks[TABLES[table]]


@dataclass
class Experiment:
    """What to run."""
    scenario: Scenario
    options: dict[str, int]
    until: float
    trace: bool
    progress: Progress
    checksums: tuple[int, int] | None = None  # Once it has been run, it must give these again.

    def compile(self) -> Pointer:
        options = self.options | {"alone": True, "discard_paused": math.isfinite(self.until)}
        experiment = call(lib.orr_experiment_compile, self.scenario.spec, ffi.new("orr_experiment_options *", options))
        return ffi.gc(experiment, lib.orr_experiment_free)

    def new_gathering(self) -> Pointer:
        gathering = ffi.gc(lib.py_gathering_new(), lib.py_gathering_free)
        gathering.is_repeat, gathering.expected = bool(self.checksums), self.checksums or (0, 0)
        gathering.traces_all = self.trace
        return gathering

    def gather(self, needed: Collection[str], *, with_others: bool = False, for_report: bool = False) -> Outcome:
        """`with_others` also gathers each other table, unless it proves large or slow."""
        gathering = self.new_gathering()
        gathering.for_report = for_report
        gathering.for_events = list(needed) == ["events"] and not with_others
        for table, index in TABLES.items():
            gathering.needs[index] = table in needed
            gathering.lacks[index] = not (with_others or table in needed)

        def work() -> Outcome:
            experiment = self.compile()
            status = call(lib.py_gather, gathering, experiment, self.until)
            return Outcome(experiment, status, gathering, self.scenario.title)

        outcome: Outcome = in_background(work, gathering, self.progress)
        self.checksums = self.checksums or (gathering.checksums.first, gathering.checksums.all)
        return outcome

    def write(self, folder: FilePath, with_series: bool, replaces: bool, outcome: Outcome | None,
              holders: Mapping[str, Outcome]) -> None:
        """Writes an outcome, whose tables are in `holders`. With none, it runs the experiment into the files."""
        control = self.new_gathering()
        members = [ffi.new("char[]", encode_path(folder)), ffi.new("char[]", encode(self.scenario.title)),
                   text_list(self.scenario.assignments), with_series, bool(replaces),
                   outcome.results.status if outcome else lib.ORR_EXPERIMENT_ERROR,
                   [holders[table].gathering if outcome and table in holders else ffi.NULL for table in TABLES]]

        def work() -> None:
            experiment = outcome.experiment if outcome else self.compile()
            call(lib.py_write, control, experiment, self.until, ffi.new("py_files *", members))

        in_background(work, control, self.progress)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"progress": None}
