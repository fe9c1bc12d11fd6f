"""Many live runs, stepped together."""
import math
from typing import Any, NoReturn

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._calls import Array, Pointer, Time, call, distinct, doubles, seconds, take_exception
from ._errors import UsageError
from ._live import STATUSES, Live, closed
from ._native import ffi, lib


class Lanes(Live):
    """Runs of one model, from `orrery.start(source, lanes=N)`. `lanes[name]` reads and sets a value for each."""

    def __init__(self, plant: Pointer, count: int) -> None:
        super().__init__(ffi.gc(plant, lib.orr_plant_free), lib.orr_plant_model(plant))
        self._values = np.empty(count)  # Values pass to and from C through this.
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
            lib.py_statuses(self._pointer or closed(), len(self), ffi.from_buffer("uint8_t[]", statuses))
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

    def run(self, until: Time = math.inf, *, check: bool = True) -> None:
        """Runs all that comes before a time. With `check`, a lane that has failed then raises RunError."""
        time = seconds(until)
        with self._lock:
            plant = self._pointer or closed()
            while (status := lib.py_plant_run(plant, time, self._error)) == lib.PY_INTERRUPTED:
                pass
            if not status:
                error = take_exception(self._error)
                if check or isinstance(error, UsageError):
                    raise error

    def step(self, length: Time | None = None, *, check: bool = True) -> None:
        """Runs for a length of time, which by default is `dt`."""
        if length is None and not self.dt:
            raise UsageError("a step needs a length, since the model has no operators")
        with self._lock:
            self.run(self.time + (self.dt if length is None else seconds(length)), check=check)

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
            plant = self._pointer or closed()
            figures = [self._figures(lib.orr_plant_figures, name, plant, lane) for lane in range(len(self))]
        return pd.DataFrame(figures).rename_axis("lane")

    def rows(self, clear: bool = False) -> pd.DataFrame:
        """The rows recorded so far, if it was started with `rows=True`. With `clear` it then forgets them."""
        with self._lock:
            plant = self._pointer or closed()
            taken = [self._take_rows(lib.orr_plant_take_rows, plant, lane) for lane in range(len(self))]
            fresh = pd.DataFrame(np.concatenate(taken), columns=distinct(["lane", *self._row_titles()])[1:])
            fresh.insert(0, "lane", np.repeat(np.arange(len(self)), [len(rows) for rows in taken]))
            frame = pd.concat([*self._rows, fresh]).sort_values("lane", kind="stable", ignore_index=True)
            self._rows = [] if clear else [frame.copy()]
            return frame

    def fork(self) -> "Lanes":
        """A copy that goes on identically, with no rows yet."""
        with self._lock:
            return Lanes(call(lib.orr_plant_fork, self._pointer or closed()), len(self))

    def __reduce__(self) -> NoReturn:
        raise TypeError("lanes cannot be pickled; fork them, or start them in the process that uses them")

    def __repr__(self) -> str:
        with self._lock:
            return f"<{len(self)} orrery.Lanes at time {self.time:g}>" if self._pointer else "<orrery.Lanes, closed>"
