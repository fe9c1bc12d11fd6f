"""The ground truth beside the data: what names mean, views, timelines and verdicts."""
from collections.abc import Iterable
from typing import Literal

import pandas as pd

from ._calls import Pointer, call, encode, take_text, text, texts
from ._errors import UsageError
from ._native import ffi, lib

View = Literal["observed", "measured", "true"]

QUANTITY_COLUMNS = ["name", "kind", "role", "level", "unit", "loop", "note", "causes"]
TIMELINE_COLUMNS = ["start", "end", "kind", "name", "targets", "id"]


def quantities(model: Pointer) -> pd.DataFrame:
    found = ffi.gc(lib.py_quantities(model), lib.g_ptr_array_unref)
    cells, width = texts(ffi.cast("char **", found.pdata), found.len), len(QUANTITY_COLUMNS)
    rows = [[*(cell or None for cell in cells[end - width:end - 1]), tuple(cells[end - 1].splitlines())]
            for end in range(width, len(cells) + 1, width)]
    return pd.DataFrame(rows, columns=QUANTITY_COLUMNS).set_index("name")


def in_view(frame: pd.DataFrame, first: int, series: list[str], model: Pointer, view: View) -> pd.DataFrame:
    """Drops the series that are not in a view. They are the frame's columns from `first` on."""
    found = ffi.gc(call(lib.orr_model_view, model, encode(view), raises=UsageError), lib.g_strfreev)
    shown = set(texts(found, lib.g_strv_length(found)))
    return frame.drop(columns=[title for title, name in zip(frame.columns[first:], series) if name not in shown])


def timeline(activities: Pointer) -> pd.DataFrame:
    count = ffi.new("size_t *")
    rows = lib.orr_activities_rows(activities, count)
    return pd.DataFrame([(row.start, row.end, *(text(getattr(row, name)) or None for name in TIMELINE_COLUMNS[2:]))
                         for row in (rows[i] for i in range(count[0]))], columns=TIMELINE_COLUMNS)


def verdicts(title: str, found: Iterable[tuple[int, Pointer]]) -> pd.DataFrame:
    """Each verdict comes with its value in a first column, which has that title."""
    rows = [(key, text(each.id), text(each.kind), text(lib.orr_check_status_name(each.status)), each.runs, each.failed,
             each.value, take_text(lib.orr_verdict_evidence(ffi.addressof(each)))) for key, each in found]
    return pd.DataFrame(rows, columns=[title, "id", "kind", "status", "runs", "failed", "value", "evidence"])
