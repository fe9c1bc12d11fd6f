"""Runs an experiment on another thread, while this one shows progress and takes Ctrl-C."""
import math
import sys
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from ._calls import FilePath, Pointer, call, encode, encode_path, text_list
from ._native import ffi, lib
from ._source import Scenario

Progress = bool | Callable[[float], object] | None

TABLES = ("runs", "series", "events", "records")
POLL_SECONDS = 0.1
SECONDS_BEFORE_BAR = 0.5
# A table of runs with more values than this is gathered only on request.
MOST_UNASKED_VALUES = 1 << 25


def follow(future: "Future[Any]", gathering: Pointer, progress: Progress) -> None:
    if callable(progress):
        while not wait([future], POLL_SECONDS).done:
            progress(gathering.fraction)
        return
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if wait([future], SECONDS_BEFORE_BAR).done:
        return
    with tqdm(total=1, leave=False, disable=not progress, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        while not wait([future], POLL_SECONDS).done:
            bar.update(0 if math.isnan(gathering.fraction) else gathering.fraction - bar.n)


def in_background(work: Callable[[], Any], gathering: Pointer, progress: Progress) -> Any:
    """An exception on this thread cancels the work, and goes on once that has stopped."""
    future: Future[Any] = Future()

    def serve() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    thread = threading.Thread(target=serve, name="orrery")
    try:
        thread.start()
        follow(future, gathering, progress)
    finally:
        gathering.cancel = True
        if thread.ident:
            thread.join()
    return future.result()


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
        return bool(getattr(self.gathering, f"wants_{table}"))


@dataclass
class Experiment:
    """What to run. It gives the same bits each time."""
    scenario: Scenario
    options: dict[str, int]
    until: float
    trace: bool
    progress: Progress

    def compile(self) -> Pointer:
        options = self.options | {"alone": True, "discard_paused": math.isfinite(self.until)}
        experiment = call(lib.orr_experiment_compile, self.scenario.spec, ffi.new("orr_experiment_options *", options))
        return ffi.gc(experiment, lib.orr_experiment_free)

    def new_gathering(self) -> Pointer:
        gathering = ffi.gc(lib.py_gathering_new(), lib.py_gathering_free)
        gathering.traces_all = self.trace
        return gathering

    def gather(self, tables: Collection[str], with_small_runs: bool = False) -> Outcome:
        gathering = self.new_gathering()
        for table in tables:
            setattr(gathering, f"wants_{table}", True)

        def work() -> Outcome:
            experiment = self.compile()
            facts = lib.orr_experiment_facts_of(experiment)
            values = facts.most_runs * facts.point_count * (1 + facts.result_count) * lib.ORR_STATISTICS
            gathering.wants_runs |= with_small_runs and values <= MOST_UNASKED_VALUES
            status = call(lib.py_gather, gathering, experiment, self.until)
            return Outcome(experiment, status, gathering, self.scenario.title)

        outcome: Outcome = in_background(work, gathering, self.progress)
        return outcome

    def write(self, folder: FilePath, with_series: bool, replaces: bool) -> None:
        gathering = self.new_gathering()
        members = [ffi.new("char[]", encode_path(folder)), ffi.new("char[]", encode(self.scenario.title)),
                   text_list(self.scenario.assignments), with_series, bool(replaces)]

        def work() -> None:
            call(lib.py_write, gathering, self.compile(), self.until, ffi.new("py_files *", members))

        in_background(work, gathering, self.progress)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"progress": None}
