"""`orrery.run`, and what it gives."""
import html
import math
import tempfile
import time
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from . import _frames, _truth
from ._calls import KERNELS, FilePath, Kernel, Time, choose, exception_of, seconds, take_text, texts, whole
from ._errors import RunError
from ._experiment import TABLES, Experiment, Outcome, Progress
from ._native import lib
from ._source import Scenario, Source
from ._truth import View

BASELINES = {"first": lib.ORR_FIRST_POINT, "previous": lib.ORR_PREVIOUS_POINT}
MOST_THREADS = 4096
NOTICEABLE_SECONDS = 1


@contextmanager
def noting_delay(tables: Collection[str]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    seconds_taken = time.perf_counter() - began
    if tables and seconds_taken > NOTICEABLE_SECONDS:
        warnings.warn(f"running the experiment again for its {' and '.join(tables)} took {seconds_taken:.0f} s; "
                      f"orrery.run(..., keep={list(tables)}) records that the first time", RuntimeWarning)


@dataclass(frozen=True)
class Report:
    """The report: one offline page, which a notebook shows in place."""
    html: str = field(repr=False)

    def save(self, path: FilePath) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # Without a base, the page's own links would lead to the notebook's address.
        page = self.html.replace("<title>", '<base href="about:srcdoc"><title>', 1)
        return (f'<iframe srcdoc="{html.escape(page)}" title="Orrery report" '
                'style="width: 100%; height: 800px; border: none"></iframe>')


class Result:
    """The results of an experiment.

    It has each table that `keep` named, and each other that was neither large nor slow to record. One that it lacks is
    made on first use, by running the experiment again.
    """

    def __init__(self, experiment: Experiment, outcome: Outcome) -> None:
        self._experiment = experiment
        self._outcome = outcome
        self._holders = {table: outcome for table in TABLES if outcome.has(table)}

    @cached_property
    def _outcome(self) -> Outcome:
        return self._run_again()

    def _run_again(self, *tables: str, for_report: bool = False) -> Outcome:
        with noting_delay(tables):
            return self._experiment.gather(tables, for_report=for_report)

    def _outcome_with(self, table: str) -> Outcome:
        if table not in self._holders:
            self._holders[table] = self._run_again(table)
        return self._holders[table]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The figures of each name across the runs. With a sweep, the index is the name and then the point."""
        return _frames.estimates(self._outcome, lib.ORR_NO_BASELINE)

    def differences(self, baseline: Literal["first", "previous"] = "first") -> pd.DataFrame:
        """Like `summary`, for each point less the first or the one before it, paired run by run."""
        return _frames.estimates(self._outcome, choose("baseline", baseline, BASELINES))

    @cached_property
    def quantiles(self) -> pd.DataFrame:
        """The quantiles that the scenario's `statistics` ask for, with the ends of their 95 % intervals."""
        return _frames.quantiles(self._outcome)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each of the scenario's `expect` checks at each point. One that fails raises nothing."""
        experiment = self._outcome.experiment
        return _truth.verdicts("point", ((point, lib.orr_experiment_verdict(experiment, point, check))
                                         for point in range(self._outcome.facts.point_count)
                                         for check in range(lib.orr_experiment_check_count(experiment, point))))

    @cached_property
    def points(self) -> pd.DataFrame:
        """The swept values at each point."""
        return _frames.points(self._outcome)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run, by point and then by run, with a column `NAME.STATISTIC` for each figure."""
        return _frames.runs(self._outcome_with("runs"))

    @cached_property
    def series(self) -> pd.DataFrame:
        """The recorded rows of every run."""
        return _frames.series(self._outcome_with("series"))

    def view(self, view: View) -> pd.DataFrame:
        """`series`, with only the columns that are "observed", "measured" or "true"."""
        facts = self._outcome_with("series").facts
        return _truth.in_view(self.series, 2, texts(facts.series, facts.series_count), facts.model, view)

    @cached_property
    def truth(self) -> pd.DataFrame:
        """What each name is: its kind, role, level, unit, loop and note, and the names that it reads."""
        return _truth.quantities(self._outcome.facts.model)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """The regimes, transitions, tasks and faults of every run."""
        return _frames.timeline(self._outcome_with("events"))

    @cached_property
    def events(self) -> pd.DataFrame:
        """Each run's changes and log lines, and the first run's grants and releases; with `trace`, every event."""
        return _frames.events(self._outcome_with("events"))

    @cached_property
    def records(self) -> dict[str, pd.DataFrame]:
        """The tables that the model's `record` steps fill, by name."""
        return _frames.records(self._outcome_with("records"))

    @cached_property
    def caveats(self) -> str:
        """What a reader of the figures must know, such as that the runs were too short. It is usually empty."""
        return take_text(lib.cli_results_caveats(self._outcome.results))

    @cached_property
    def _headline(self) -> str:
        return take_text(lib.cli_results_headline(self._outcome.results))

    @cached_property
    def _table(self) -> str:
        return take_text(lib.py_printed_table(self._outcome.results))

    def write(self, folder: FilePath, *, force: bool = False) -> None:
        """Writes the files of the command's `--out`. `force` replaces earlier ones."""
        lacking = [table for table in TABLES if table not in self._holders]
        if not lacking:
            return self._experiment.write(folder, True, force, self._outcome, self._holders)
        with noting_delay(lacking):
            self._experiment.write(folder, True, force, None, {})

    def report(self) -> Report:
        """The report. If the series or the events are lacking, it runs again only the runs that it draws."""
        holders = dict(self._holders)
        if "series" not in holders or "events" not in holders:
            holders["series"] = holders["events"] = self._run_again("series", "events", for_report=True)
        holders["runs"] = self._outcome_with("runs")
        holders.pop("records", None)
        with tempfile.TemporaryDirectory(prefix="orrery-") as folder:
            self._experiment.write(folder, False, False, self._outcome, holders)
            return Report(Path(folder, "report.html").read_text(encoding="utf-8"))

    def __repr__(self) -> str:
        return self._table.rstrip()

    def _repr_html_(self) -> str:
        title = f"<b>{html.escape(self._experiment.scenario.title)}</b>: {html.escape(self._headline)}"
        table = self.summary.dropna(axis=1, how="all").to_html(max_rows=pd.get_option("display.max_rows"), na_rep="")
        if len(self.verdicts):
            table += self.verdicts.to_html(max_rows=pd.get_option("display.max_rows"), index=False)
        return f"<p>{title}</p>{table}" + (f"<pre>{html.escape(self.caveats)}</pre>" if self.caveats else "")

    def __getstate__(self) -> dict[str, Any]:
        """It takes its DataFrames with it, and runs again only for the report, the files and the differences."""
        if "_outcome" in vars(self):
            for name in ["summary", "points", "quantiles", "verdicts", "truth", "caveats", "_headline", "_table"]:
                getattr(self, name)
        for name in [*self._holders, *(["timeline"] if "events" in self._holders else [])]:
            getattr(self, name)
        return {name: value for name, value in vars(self).items() if name != "_outcome"} | {"_holders": {}}


def run(source: Source, *, runs: int | None = None, seed: int | None = None, set: Mapping[str, Any] | None = None,
        sweep: Any = None, tables: Mapping[str, Any] | None = None, keep: str | Collection[str] = (),
        run: int | None = None, until: Time = math.inf, trace: bool = False, view: View | None = None,
        threads: int | None = None, kernel: Kernel = "auto", progress: Progress = None, check: bool = True) -> Result:
    """Runs an experiment, as the command does.

    source: a path, YAML text or a dict.
    runs, seed, run, until, trace, view, threads, kernel: as the command's options.
    set: new values by name, as for `--set`.
    sweep: a DataFrame with a row for each point, or a dict of lists to cross. It replaces the scenario's.
    tables: DataFrames or arrays by name, which replace the data of the scenario's tables or add to them.
    keep: which of "runs", "series", "events" and "records" to record, however large or slow that is.
    progress: whether to show a bar (by default, in a notebook or a terminal), or a function of the fraction done.
    check: whether a failed run raises RunError. Otherwise it is left out of the summary, and listed in `runs`.
    """
    kept = [keep] if isinstance(keep, str) or not isinstance(keep, Collection) else list(keep)
    for table in kept:
        choose("keep", table, TABLES)
    options = {"kernel": choose("kernel", kernel, KERNELS)}
    if runs is not None:
        options["runs"] = whole("runs", runs, 1, lib.ORR_MAX_RUNS)
    if threads is not None:
        options["threads"] = whole("threads", threads, 1, MOST_THREADS)
    if seed is not None:
        options |= {"has_seed": True, "seed": whole("seed", seed)}
    if run is not None:
        options |= {"has_run": True, "run": whole("run", run, most=lib.ORR_MAX_RUNS - 1)}
    scenario = Scenario(source, set, tables, view)
    if sweep is not None:
        scenario.put_sweep(sweep)
    experiment = Experiment(scenario, options, seconds(until), bool(trace), progress)
    outcome = experiment.gather(kept + ["events"] if trace else kept, with_others=True)
    result, summary = Result(experiment, outcome), outcome.results.summary
    if check and summary.failed:
        causes = exception_of(summary.causes)
        advice = f"\n{summary.failed} of {summary.planned} runs failed; check=False gives the results of the others"
        error = RunError(str(causes) + (advice if summary.failed < summary.planned else ""))
        error.problems, error.result = causes.problems, result
        raise error
    return result
