"""The DataFrames of an outcome. Their columns are those of the command's files."""
from typing import Any

import numpy as np
import pandas as pd

from ._calls import Array, Pointer, STATUSES, distinct, doubles, encode, text, texts, view
from ._experiment import Outcome
from ._native import ffi, lib
from ._truth import TIMELINE_COLUMNS

STATISTICS = [text(lib.orr_statistic_name(each)) for each in range(lib.ORR_STATISTICS)]
EVENT_COLUMNS = ["time", "kind", "target", "old", "new", "origin", "process", "instance", "unit", "text", "id",
                 "label", "tick", "duration"]
EVENT_TEXTS = ["kind", "target", "origin", "process", "text", "id", "label"]


def matrix_of(outcome: Outcome, matrix: Pointer) -> Array:
    """Its memory lasts as long as the array does. The report and the files are made from it, so frames copy it."""
    gathering = outcome.gathering
    return view(ffi.gc(matrix.values, lambda _: gathering), matrix.rows, matrix.width)


def spelt(positions: Any, words: list[str]) -> Any:
    """The words at some positions, and None for NaN."""
    return np.array([*words, None], dtype=object)[np.nan_to_num(positions, nan=-1).astype(int)]


def words_of(outcome: Outcome) -> list[str]:
    words = outcome.gathering.words
    return texts(ffi.cast("char **", words.pdata), words.len)


def settings_of(outcome: Outcome) -> list[Any]:
    """For each swept name, an array of its values at the points."""
    facts = outcome.facts
    values = np.empty((facts.point_count, facts.swept_count))
    lib.py_settings(outcome.experiment, doubles(values))
    columns = list(values.T)
    for swept in np.flatnonzero(np.isnan(values).any(axis=0)):
        columns[swept] = pd.Series([
            text(lib.orr_experiment_setting(outcome.experiment, point, swept)) or np.nan if np.isnan(value) else value
            for point, value in enumerate(values[:, swept])]).to_numpy()
    return columns


def points(outcome: Outcome) -> pd.DataFrame:
    facts = outcome.facts
    return pd.DataFrame(dict(zip(texts(facts.swept, facts.swept_count), settings_of(outcome))),
                        index=pd.RangeIndex(facts.point_count, name="point"))


def frame_of(titles: list[str], columns: list[Any]) -> pd.DataFrame:
    """It copies the columns."""
    return pd.DataFrame(dict(zip(distinct(titles), columns)))


def runs(outcome: Outcome) -> pd.DataFrame:
    facts = outcome.facts
    matrix = matrix_of(outcome, outcome.gathering.runs)
    matrix = matrix[np.lexsort((matrix[:, 1], matrix[:, 0]))]
    point, run, noise_key, status, failure, time = matrix[:, :6].T
    matrix[~np.isnan(failure), 6 + facts.drawn_count:] = np.nan
    point = point.astype(np.int64)
    figures = [f"{name}.{statistic}" for name in texts(facts.results, facts.result_count) for statistic in STATISTICS]
    return frame_of(
        ["run", "point", "noise_key", "status", "time", *texts(facts.swept, facts.swept_count),
         *texts(facts.drawn, facts.drawn_count), *figures, "failure"],
        [run.astype(np.int64), point, noise_key.view(np.uint64), spelt(status, STATUSES), time,
         *(values[point] for values in settings_of(outcome)), *matrix[:, 6:].T, spelt(failure, words_of(outcome))])


def timed_rows(outcome: Outcome, matrix: Pointer, names: list[str], labels: dict[int, list[str]]) -> pd.DataFrame:
    """The first of `names` is the time. `labels` has the words of each column that holds their positions."""
    point, run, *values = matrix_of(outcome, matrix).T
    titles = ["run", *names]
    columns = [run.astype(np.int64)]
    columns += [spelt(values[i], labels[i]) if i in labels else values[i] for i in range(len(names))]
    if outcome.facts.swept_count:
        titles.append("point")
        columns.append(point.astype(np.int64))
    output = lib.orr_spec_get(lib.orr_model_description(outcome.facts.model), b"output")
    if start := lib.orr_spec_text(lib.orr_spec_get(output, b"start")):
        titles.append("datetime")
        columns.append(pd.Timestamp(text(start)) + pd.to_timedelta(values[0], unit="s"))
    return frame_of(titles, columns)


def series(outcome: Outcome) -> pd.DataFrame:
    names = texts(outcome.facts.series, outcome.facts.series_count)
    return timed_rows(outcome, outcome.gathering.series, ["time", *names], {})


def events(outcome: Outcome) -> pd.DataFrame:
    labels = dict.fromkeys(map(EVENT_COLUMNS.index, EVENT_TEXTS), words_of(outcome))
    return timed_rows(outcome, outcome.gathering.events, EVENT_COLUMNS, labels)


def timeline(outcome: Outcome) -> pd.DataFrame:
    labels = dict.fromkeys(range(TIMELINE_COLUMNS.index("kind"), len(TIMELINE_COLUMNS)), words_of(outcome))
    return timed_rows(outcome, outcome.gathering.timeline, TIMELINE_COLUMNS, labels)


def records(outcome: Outcome) -> dict[str, pd.DataFrame]:
    frames = {}
    for index in range(outcome.facts.record_count):
        table = outcome.facts.records[index]
        fields = [table.fields[i] for i in range(table.field_count)]
        labels = {1 + i: texts(field.labels, field.label_count) for i, field in enumerate(fields) if field.label_count}
        names = ["time", *(text(field.name) for field in fields)]
        frames[text(table.name)] = timed_rows(outcome, outcome.gathering.records[index], names, labels)
    return frames


def estimates(outcome: Outcome, baseline: int) -> pd.DataFrame:
    facts = outcome.facts
    names = texts(facts.results, facts.result_count)
    columns = [STATISTICS[each] + ending for each in lib.cli_shown_statistics for ending in ("", "_ci95")]
    values = np.empty((len(names) * facts.point_count, len(columns)))
    lib.py_estimates(outcome.results, baseline, doubles(values))
    cells: dict[str, Any] = dict(zip(columns, values.T))
    if baseline == lib.ORR_NO_BASELINE:
        del cells["min_ci95"], cells["max_ci95"]
    units = [lib.cli_results_label(outcome.results, encode(name)).unit for name in names]
    cells["unit"] = np.repeat(np.array([text(unit) if unit else "" for unit in units], object), facts.point_count)
    if not facts.swept_count:
        return pd.DataFrame(cells, index=pd.Index(names, dtype=object, name="name"))
    titles = distinct([*cells, *texts(facts.swept, facts.swept_count)])[len(cells):]
    settings = {title: np.tile(column, len(names)) for title, column in zip(titles, settings_of(outcome))}
    index = pd.MultiIndex.from_product([names, range(facts.point_count)], names=["name", "point"])
    return pd.DataFrame(settings | cells, index=index)


def quantiles(outcome: Outcome) -> pd.DataFrame:
    rows = []
    for result, name in enumerate(texts(outcome.facts.results, outcome.facts.result_count)):
        for point in range(outcome.facts.point_count):
            found = lib.orr_experiment_details(outcome.experiment, point, result)
            rows += [(name, point, found.probabilities[i], found.quantiles[i], found.intervals[i].low,
                      found.intervals[i].high) for i in range(found.quantile_count)]
    return pd.DataFrame(rows, columns=["name", "point", "probability", "value", "low", "high"])
