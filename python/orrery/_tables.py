"""Spells DataFrames, Series and arrays as the keys of a table."""
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._calls import Array
from ._errors import ScenarioError

DATA = (pd.DataFrame, pd.Series, np.ndarray)
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d\b")
NUMERIC = "biuf"  # These are kinds of dtype.
# New data replaces these keys, and leaves the table's others as they are.
KEYS_OF_DATA = ("file", "x", "y", "rows", "columns", "data", "lines", "decimal", "dates")


class Numbers:
    """A column that goes to C in one piece."""

    def __init__(self, values: Array) -> None:
        self.values = np.ascontiguousarray(values, dtype=float)


def has_own_index(data: Any) -> bool:
    """Whether the index says something, and is more than the rows' numbers."""
    return any(name is not None for name in data.index.names) or not pd.api.types.is_integer_dtype(data.index)


def spell_curve(table: dict[str, Any], x: Any, y: Any) -> dict[str, Any]:
    """As in a file, a row with no y is left out."""
    x = pd.Series(x)
    if x.dtype.kind in "mM":
        table.pop("x_unit", None)
    if x.dtype.kind == "M":
        table["start"] = x.min()
        x = x - x.min()
    xs = (x.dt.total_seconds() if x.dtype.kind == "m" else x).to_numpy(float, na_value=np.nan)
    if y is None:
        return table | {"x": Numbers(xs)}
    ys = pd.Series(y).to_numpy(float, na_value=np.nan)
    if len(xs) != len(ys):
        raise ValueError(f"there are {len(xs)} values of x and {len(ys)} of y")
    return table | {"x": Numbers(xs[~np.isnan(ys)]), "y": Numbers(ys[~np.isnan(ys)])}


def spell_columns(frame: pd.DataFrame, axes: Mapping[Any, str]) -> dict[str, Any]:
    """The columns as they would be read from a file. `axes` has those that are a curve's x and y."""
    def spell_column(title: Any, column: pd.Series) -> dict[str, Any]:
        if title in axes:
            return {"title": title, "is": axes[title]}
        if column.dtype.kind in NUMERIC:
            return {"title": title, "values": Numbers(column.to_numpy(float, na_value=np.nan))}
        positions, labels = pd.factorize(column.astype(str))
        return {"title": title, "texts": list(labels), "values": Numbers(positions)}

    return {"data": [spell_column(*each) for each in frame.items()], "lines": Numbers(np.arange(len(frame)) + 1.0)}


def spell_rows(frame: pd.DataFrame) -> dict[str, Any]:
    """This is slow, but a cell may be any expression."""
    return {"columns": list(frame.columns), "rows": frame.astype(object).to_numpy().tolist()}


def spell_frame(table: dict[str, Any], data: Any) -> dict[str, Any]:
    frame = pd.DataFrame(data, columns=table.pop("columns", None))
    if isinstance(data, pd.Series) or has_own_index(frame):
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        raise ValueError("two columns have the same title")
    worded = [title for title, dtype in frame.dtypes.items() if dtype.kind not in NUMERIC]
    if (inputs := table.get("key", table.get("grid"))) is not None:
        are_labels = all(title in np.atleast_1d(inputs).tolist() for title in worded)
        return table | (spell_columns(frame, {}) if are_labels and len(frame) else spell_rows(frame))
    x = table.pop("x", frame.columns[0])
    others = [title for title in frame.columns if title != x]
    if x in worded and len(frame) and ISO_DATE.match(str(frame[x].iloc[0])):
        frame = frame.copy()
        frame[x] = pd.to_datetime(frame[x])
    if frame[x].dtype.kind in NUMERIC + "mM" and ("y" in table or not set(worded) - {x}):
        y = table.pop("y", others[0] if len(others) == 1 else None)
        if y is not None and frame[y].hasnans:
            frame = frame[frame[y].notna()]
        curve = spell_curve(table, frame[x], None if y is None else frame[y])
        if frame.empty or not others:
            return curve
        notes = set(worded) - {x, y}
        return curve | spell_columns(frame.drop(columns=list(notes)) if notes else frame, {x: "x", y: "y"})
    if frame[x].dtype.kind == "M":
        table["start"] = frame[x].min()
        frame = frame.assign(**{x: frame[x] - frame[x].min()})
    return table | {"x": x} | spell_rows(frame)


def spell_table(table: Any, path: str) -> Any:
    """Takes the data itself, or a table's keys with data under `rows`, `x` or `y`. Anything else is left alone."""
    if isinstance(table, DATA):
        table = {"rows": table}
    if not isinstance(table, Mapping):
        return table
    keys = dict(table)
    try:
        if isinstance(keys.get("rows"), DATA):
            return spell_frame(keys, keys.pop("rows"))
        if isinstance(keys.get("x"), (*DATA, pd.Index)):
            return spell_curve(keys, keys.pop("x"), keys.pop("y", None))
    except KeyError as error:
        raise ScenarioError(f"{path}: the table has no column {error}") from None
    except (IndexError, TypeError, ValueError) as error:
        raise ScenarioError(f"{path}: this is not a table of numbers: {error}") from None
    return keys
