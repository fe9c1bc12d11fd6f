"""What an environment and lanes have in common."""
import threading
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import pandas as pd

from . import _truth
from ._calls import Array, Pointer, Time, call, encode, seconds, texts, view
from ._errors import UnknownNameError, UsageError
from ._native import ffi, lib

Self = TypeVar("Self", bound="Live")

FIGURES = [member for member, _ in ffi.typeof("orr_figures").fields]


def closed() -> NoReturn:
    raise UsageError("this simulation has been closed")


class Live:
    """A simulation in C. Threads take turns with it, and each call holds the pointer, so none outlives its memory."""

    def __init__(self, pointer: Pointer, model: Pointer) -> None:
        self._pointer = pointer
        self._model = model  # It lasts as long as the pointer does.
        self._lock = threading.RLock()
        self._error = ffi.new("GError **")
        self._readings: dict[str, Pointer] = {}
        self._targets: dict[str, Pointer] = {}
        facts = lib.orr_model_facts_of(model)
        self.dt: float = facts.dt
        """The plant's step, or 0 if there are no operators."""
        self.duration: float = facts.duration
        """The time at which it finishes, which may be infinite."""

    def close(self) -> None:
        """Frees it now, rather than when it is no longer used."""
        with self._lock:
            self._pointer = None

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __contains__(self, name: object) -> bool:
        with self._lock:
            if not self._pointer:
                closed()
            return isinstance(name, str) and bool(lib.orr_model_getter(self._model, encode(name), ffi.NULL))

    __iter__ = None

    @property
    def truth(self) -> pd.DataFrame:
        """What each name is: its kind, role, level, unit, loop and note, and the names that it reads."""
        with self._lock:
            return _truth.quantities(self._model if self._pointer else closed())

    # The methods below are called with the lock, while it is open.

    def _find_reading(self, name: str) -> Pointer:
        self._readings[name] = call(lib.orr_model_getter, self._model, encode(name), raises=UnknownNameError)
        return self._readings[name]

    def _find_target(self, name: str) -> Pointer:
        self._find_reading(name)
        self._targets[name] = call(lib.orr_model_setter, self._model, encode(name))
        return self._targets[name]

    def _new_change(self, name: str, to: float | None, shift: float | None, scale: float | None, over: Time,
                    after: Time) -> Pointer:
        given = [(action, value) for action, value in {lib.ORR_SET: to, lib.ORR_SHIFT: shift,
                                                       lib.ORR_SCALE: scale}.items() if value is not None]
        if len(given) != 1:
            raise UsageError("a change takes one of to, shift and scale")
        self._find_target(name)
        return ffi.new("orr_change *", {"target": lib.g_intern_string(encode(name)), "action": given[0][0],
                                        "value": given[0][1], "over": seconds(over), "after": seconds(after)})

    def _row_titles(self) -> list[str]:
        facts = lib.orr_model_facts_of(self._model)
        return ["time", *texts(facts.series, facts.series_count)]

    def _in_view(self, rows: pd.DataFrame, view: _truth.View | None) -> pd.DataFrame:
        series = self._row_titles()[1:]
        return rows if view is None else _truth.in_view(rows, rows.shape[1] - len(series), series, self._model, view)

    def _take_rows(self, take: Callable[..., Pointer], *arguments: Any) -> Array:
        count = ffi.new("size_t *")
        values = ffi.gc(take(*arguments, count), lib.g_free)
        return view(values, count[0], 1 + lib.orr_model_facts_of(self._model).series_count)

    def _figures(self, find: Callable[..., bool], name: str, count: int) -> Array:
        """A row for each run, with a column for each of FIGURES."""
        figures = ffi.new("orr_figures[]", count)
        if not find(self._pointer or closed(), encode(name), figures):
            self._find_reading(name)
            raise UsageError(f"no statistics are kept of '{name}'; list it under output.signals")
        return view(figures, count, len(FIGURES))
