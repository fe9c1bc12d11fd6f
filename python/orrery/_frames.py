"""The DataFrames of an outcome. Their columns are those of the command's files."""
from typing import Any

import numpy as np
import pandas as pd

from ._calls import Array, Pointer, distinct, doubles, encode, take_text, text, texts, view
from ._experiment import Outcome
from ._native import ffi, lib

STATISTICS = [text(lib.orr_statistic_name(each)) for each in range(lib.ORR_STATISTICS)]
EVENT_COLUMNS = ["time", "kind", "target", "old", "new", "origin", "process", "instance", "unit", "text", "id",
                 "label", "tick", "duration"]
EVENT_TEXTS = ["kind", "target", "origin", "process", "text", "id", "label"]


def matrix_of(outcome: Outcome, matrix: Pointer) -> Array:
    """Its memory lasts as long as the array does."""
    gathering = outcome.gathering
    return view(ffi.gc(matrix.values, lambda _: gathering), matrix.rows, matrix.width)


def spelt(positions: Any, words: list[str]) -> Any:
    """The words at some positions, and None for NaN."""
    return np.array([*words, None], dtype=object)[np.nan_to_num(positions, nan=-1).astype(int)]


def words_of(outcome: Outcome) -> list[str]:
    words = outcome.gathering.words
    return texts(ffi.cast("char **", words.pdata), words.len)


def points(outcome: Outcome) -> pd.DataFrame:
    facts = outcome.facts
    values = np.empty((facts.point_count, facts.swept_count))
    lib.py_settings(outcome.experiment, doubles(values))
    frame = pd.DataFrame(values, columns=texts(facts.swept, facts.swept_count)).rename_axis("point")
    for swept in np.flatnonzero(np.isnan(values).any(axis=0)):
        frame[frame.columns[swept]] = [
            text(lib.orr_experiment_setting(outcome.experiment, point, swept)) or np.nan if np.isnan(value) else value
            for point, value in enumerate(values[:, swept])]
    return frame


def runs(outcome: Outcome) -> pd.DataFrame:
    facts, words = outcome.facts, words_of(outcome)
    matrix = matrix_of(outcome, outcome.gathering.runs)
    matrix = matrix[np.lexsort((matrix[:, 1], matrix[:, 0]))]
    point, run, noise_key, status, failure, time = matrix[:, :6].T
    figures = [f"{name}.{statistic}" for name in texts(facts.results, facts.result_count) for statistic in STATISTICS]
    frame = pd.concat([
        pd.DataFrame({"run": run.astype(np.int64), "point": point.astype(np.int64),
                      "noise_key": noise_key.astype(np.uint64), "status": spelt(status, words), "time": time}),
        points(outcome).take(point.astype(int)).reset_index(drop=True),
        pd.DataFrame(matrix[:, 6:], columns=texts(facts.drawn, facts.drawn_count) + figures),
        pd.DataFrame({"failure": spelt(failure, words)}),
    ], axis=1)
    frame.columns = distinct(list(frame.columns))
    return frame


def timed_rows(outcome: Outcome, matrix: Pointer, names: list[str], labels: dict[int, list[str]]) -> pd.DataFrame:
    """The first of `names` is the time. `labels` has the words of each column that holds their positions."""
    values = matrix_of(outcome, matrix)
    output = lib.orr_spec_get(lib.orr_model_description(outcome.facts.model), b"output")
    start = lib.orr_spec_text(lib.orr_spec_get(output, b"start"))
    extras = {"point": values[:, 0].astype(np.int64)} if outcome.facts.swept_count else {}
    if start:
        extras["datetime"] = pd.Timestamp(text(start)) + pd.to_timedelta(values[:, 2], unit="s")
    run, *titles = distinct(["run", *names, *extras])
    frame = pd.DataFrame(values[:, 2:], columns=titles[:len(names)], copy=False)
    for column, words in labels.items():
        frame[titles[column]] = spelt(values[:, 2 + column], words)
    frame.insert(0, run, values[:, 1].astype(np.int64))
    for title, extra in zip(titles[len(names):], extras.values()):
        frame[title] = extra
    return frame


def series(outcome: Outcome) -> pd.DataFrame:
    names = texts(outcome.facts.series, outcome.facts.series_count)
    return timed_rows(outcome, outcome.gathering.series, ["time", *names], {})


def events(outcome: Outcome) -> pd.DataFrame:
    labels = dict.fromkeys(map(EVENT_COLUMNS.index, EVENT_TEXTS), words_of(outcome))
    return timed_rows(outcome, outcome.gathering.events, EVENT_COLUMNS, labels)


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
    frame = pd.DataFrame(values, columns=columns)
    if baseline == lib.ORR_NO_BASELINE:
        frame = frame.drop(columns=["min_ci95", "max_ci95"])
    units = [lib.cli_results_label(outcome.results, encode(name)).unit for name in names]
    frame["unit"] = np.repeat(np.array([text(unit) if unit else "" for unit in units], object), facts.point_count)
    if not facts.swept_count:
        return frame.set_index(pd.Index(names, name="name"))
    settings = points(outcome).take(np.tile(np.arange(facts.point_count), len(names))).reset_index(drop=True)
    settings.columns = distinct([*frame.columns, *settings.columns])[frame.shape[1]:]
    index = pd.MultiIndex.from_product([names, range(facts.point_count)], names=["name", "point"])
    return pd.concat([settings, frame], axis=1).set_index(index)


def quantiles(outcome: Outcome) -> pd.DataFrame:
    rows = []
    for result, name in enumerate(texts(outcome.facts.results, outcome.facts.result_count)):
        for point in range(outcome.facts.point_count):
            found = lib.orr_experiment_details(outcome.experiment, point, result)
            rows += [(name, point, found.probabilities[i], found.quantiles[i], found.intervals[i].low,
                      found.intervals[i].high) for i in range(found.quantile_count)]
    return pd.DataFrame(rows, columns=["name", "point", "probability", "value", "low", "high"])


def verdicts(outcome: Outcome) -> pd.DataFrame:
    rows = []
    for point in range(outcome.facts.point_count):
        for check in range(lib.orr_experiment_check_count(outcome.experiment, point)):
            found = ffi.new("orr_verdict *", lib.orr_experiment_verdict(outcome.experiment, point, check))
            rows.append((point, text(found.id), text(found.kind), text(lib.orr_check_status_name(found.status)),
                         found.runs, found.failed, found.value, take_text(lib.orr_verdict_evidence(found))))
    return pd.DataFrame(rows, columns=["point", "id", "kind", "status", "runs", "failed", "value", "evidence"])
