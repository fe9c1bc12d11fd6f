"""Many live runs, stepped together."""
import math
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from . import _truth
from ._calls import (STATUSES, Array, Pointer, Time, call, distinct, doubles, restore_bytes, seconds, take_bytes,
                     take_exception, time_or_condition)
from ._errors import UsageError
from ._live import FIGURES, Live, closed
from ._native import ffi, lib


class Lanes(Live):
    """Runs of one model, from `orrery.start(source, lanes=N)`. `lanes[name]` reads and sets a value for each."""

    def __init__(self, plant: Pointer) -> None:
        super().__init__(ffi.gc(plant, lib.orr_plant_free), lib.orr_plant_model(plant))
        self._values = np.empty(lib.orr_plant_lanes(plant))  # Values pass to and from C through this.
        self._buffer = doubles(self._values)
        self._rows: list[pd.DataFrame] = []

    def __len__(self) -> int:
        return len(self._values)

    @property
    def time(self) -> float:
        with self._lock:
            return float(lib.orr_plant_time(self._pointer or closed()))

    @property
    def status(self) -> npt.NDArray[np.str_]:
        """For each lane, "paused" while it can go on, or else "finished", "stopped", "ran dry" or "failed"."""
        statuses = np.empty(len(self), np.uint8)
        with self._lock:
            lib.py_statuses(self._pointer or closed(), ffi.from_buffer("uint8_t[]", statuses))
        return np.array(STATUSES).take(statuses)

    def __getitem__(self, name: str) -> Array:
        with self._lock:
            plant = self._pointer or closed()
            reading = self._readings.get(name) or self._find_reading(name)
            if not lib.orr_plant_get(plant, reading, self._buffer, self._error):
                raise take_exception(self._error)
            values = self._values.copy()
        values.flags.writeable = False  # Otherwise `lanes[name][3] = 1` would seem to work.
        return values

    def __setitem__(self, name: str, values: npt.ArrayLike) -> None:
        with self._lock:
            plant = self._pointer or closed()
            target = self._targets.get(name) or self._find_target(name)
            try:
                np.copyto(self._values, values)
            except (TypeError, ValueError) as error:
                raise UsageError(f"'{name}' takes a number, or one for each of {len(self)} lanes: {error}") from None
            if not lib.orr_plant_set(plant, target, self._buffer, self._error):
                raise take_exception(self._error)

    def _advance(self, until: float, condition: Pointer, check: bool) -> None:
        plant = self._pointer or closed()
        while (status := lib.py_plant_run(plant, until, condition, self._buffer, self._error)) == lib.PY_INTERRUPTED:
            pass
        if not status:
            error = take_exception(self._error)
            if check or not error.problems[0].text.startswith("lane "):
                raise error

    def run(self, until: Time = math.inf, *, limit: Time = math.inf, check: bool = True) -> Any:
        """Runs all that comes before a time, or until a condition has held in any lane, but not past `limit`.

        For a condition, it gives an array of the times at which the lanes met it, with NaN for those that have not.
        With `check`, a lane that has failed raises RunError.
        """
        time, condition = time_or_condition(until, limit)
        with self._lock:
            self._advance(time, condition, check)
            return self._values.copy() if condition else None

    def step(self, length: Time | None = None, *, check: bool = True) -> None:
        """Runs for a length of time, which by default is `dt`."""
        if length is None and not self.dt:
            raise UsageError("a step needs a length, since the model has no operators")
        with self._lock:
            now = lib.orr_plant_time(self._pointer or closed())
            self._advance(now + (self.dt if length is None else seconds(length)), ffi.NULL, check)

    def change(self, name: str, to: float | None = None, *, shift: float | None = None, scale: float | None = None,
               over: Time = 0, after: Time = 0, lanes: Any = slice(None)) -> None:
        """As `Environment.change`, in all lanes or in those that `lanes` picks, as an index of an array would."""
        chosen = np.ascontiguousarray(np.arange(len(self), dtype=np.uint32)[lanes])
        with self._lock:
            plant = self._pointer or closed()
            change = self._new_change(name, to, shift, scale, over, after)
            if chosen.size:
                call(lib.orr_plant_change, plant, change, ffi.from_buffer("uint32_t[]", chosen), chosen.size)

    def statistics(self, name: str) -> pd.DataFrame:
        """As `Environment.statistics`, with a row for each lane."""
        with self._lock:
            figures = self._figures(lib.py_figures, name, len(self))
        return pd.DataFrame(figures, columns=FIGURES).rename_axis("lane")

    def verdicts(self) -> pd.DataFrame:
        """A row for each lane and each of the scenario's `expect` checks, as the runs stand."""
        with self._lock:
            plant = self._pointer or closed()
            checks = range(lib.orr_model_check_count(self._model))
            return _truth.verdicts("lane", ((lane, lib.orr_plant_verdict(plant, lane, check))
                                            for lane in range(len(self)) for check in checks))

    def rows(self, clear: bool = False, view: _truth.View | None = None) -> pd.DataFrame:
        """As `Environment.rows`, if it was started with `rows=True`."""
        with self._lock:
            plant = self._pointer or closed()
            taken = [self._take_rows(lib.orr_plant_take_rows, plant, lane) for lane in range(len(self))]
            fresh = pd.DataFrame(np.concatenate(taken), columns=distinct(["lane", *self._row_titles()])[1:])
            fresh.insert(0, "lane", np.repeat(np.arange(len(self)), [len(rows) for rows in taken]))
            frame = pd.concat([*self._rows, fresh]).sort_values("lane", kind="stable", ignore_index=True)
            self._rows = [frame]
            frame = self._in_view(frame.copy(), view)
            if clear:
                self._rows = []
            return frame

    def fork(self) -> "Lanes":
        """A copy that goes on identically, with no rows yet."""
        with self._lock:
            return Lanes(call(lib.orr_plant_fork, self._pointer or closed()))

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            saved = take_bytes(call(lib.orr_plant_save_bytes, self._pointer or closed()))
            return from_bytes, (saved,), {"_rows": [self.rows()]}

    def __repr__(self) -> str:
        with self._lock:
            return f"<{len(self)} orrery.Lanes at time {self.time:g}>" if self._pointer else "<orrery.Lanes, closed>"


def from_bytes(snapshot: bytes) -> Lanes:
    return Lanes(restore_bytes(lib.orr_plant_restore_bytes, snapshot))
