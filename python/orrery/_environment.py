"""One live run."""
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ._calls import (Array, FilePath, Pointer, Time, call, distinct, encode, encode_path, seconds, take_exception,
                     text_list, whole)
from ._errors import UsageError
from ._linear import LinearModel, linear_model_of
from ._live import STATUSES, Live, closed
from ._native import ffi, lib

# A controller calls these at every step, so they are looked up once.
get, assign, advance, clock = lib.orr_env_get, lib.orr_env_set, lib.py_env_run, lib.orr_env_time
INTERRUPTED, NULL = lib.PY_INTERRUPTED, ffi.NULL


class Environment(Live):
    """A run that a program steers, from `orrery.start` or `orrery.restore`. `env[name]` reads and sets its values."""

    def __init__(self, env: Pointer) -> None:
        super().__init__(ffi.gc(env, lib.orr_env_free), lib.orr_env_model(env))
        self._rows: list[Array] = []

    @property
    def time(self) -> float:
        with self._lock:
            now: float = clock(self._pointer or closed())
            return now

    def __getitem__(self, name: str) -> float:
        with self._lock:
            value: float = get(self._pointer or closed(), self._readings.get(name) or self._find_reading(name))
            return value

    def __setitem__(self, name: str, value: float) -> None:
        with self._lock:
            env = self._pointer or closed()
            if not assign(env, self._targets.get(name) or self._find_target(name), value, self._error):
                raise take_exception(self._error)

    def run(self, until: Time = math.inf, *, limit: Time = math.inf) -> str:
        """Runs all that comes before a time, or until a condition such as "level > 4" holds, but not past `limit`.

        It says why it returned: "paused" at the time, "met", "finished" at the duration, "stopped" or "ran dry".
        """
        status: int
        condition = NULL
        if type(until) is not float:
            try:
                until = seconds(until)
            except UsageError:
                condition, until = encode(str(until)), math.inf
        if limit is not math.inf:
            until = min(seconds(limit), until)
        with self._lock:
            env = self._pointer or closed()
            while (status := advance(env, until, condition, self._error)) == INTERRUPTED:
                pass
            if not status:
                raise take_exception(self._error)
            return STATUSES[status]

    def step(self, length: Time | None = None) -> str:
        """Runs for a length of time. By default that is `dt`, or with no operators up to and through the next event."""
        status: int
        with self._lock:
            env = self._pointer or closed()
            if length is None and not self.dt:
                while (status := lib.py_env_step(env, self._error)) == INTERRUPTED:
                    pass
            else:
                until = clock(env) + (self.dt if length is None else seconds(length))
                while (status := advance(env, until, NULL, self._error)) == INTERRUPTED:
                    pass
            if not status:
                raise take_exception(self._error)
            return STATUSES[status]

    def change(self, name: str, to: float | None = None, *, shift: float | None = None, scale: float | None = None,
               over: Time = 0, after: Time = 0) -> None:
        """Sets, shifts or scales a value, as a step or as a ramp `over` some time, now or `after` some time."""
        with self._lock:
            call(lib.orr_env_change, self._pointer or closed(), self._new_change(name, to, shift, scale, over, after))

    def statistics(self, name: str) -> dict[str, float]:
        """The final, count, mean, variance, min and max of a variable, a tally or a recorded name, so far."""
        with self._lock:
            return self._figures(lib.orr_env_figures, name, self._pointer or closed())

    def restart_statistics(self) -> None:
        with self._lock:
            lib.orr_env_restart_statistics(self._pointer or closed())

    def rows(self, clear: bool = False) -> pd.DataFrame:
        """The rows recorded so far, which with `clear` it then forgets."""
        with self._lock:
            self._rows.append(self._take_rows(lib.orr_env_take_rows, self._pointer or closed()))
            values = np.concatenate(self._rows)
            self._rows = [] if clear else [values.copy()]
            return pd.DataFrame(values, columns=distinct(self._row_titles()))

    def fork(self, key: int | None = None) -> "Environment":
        """A copy, with no rows yet. It goes on identically, or with a `key` meets that key's own random future."""
        number = None if key is None else whole("key", key)
        with self._lock:
            copy = Environment(call(lib.orr_env_fork, self._pointer or closed()))
            copy._readings, copy._targets = self._readings, self._targets
        if number is not None:
            lib.orr_env_rekey(copy._pointer, number)
        return copy

    def hand_over(self, to: "Environment", *, drop: str | Iterable[str] = ()) -> dict[str, int]:
        """Copies this one's state into another, which may be of another model, and counts what moved.

        Things are matched by name. `drop` names what stays behind; anything else with no match is an error, after
        which the other cannot go on.
        """
        if not isinstance(to, Environment) or to is self:
            raise UsageError("hand_over needs another environment, from orrery.start()")
        names, moved = text_list(drop), ffi.new("orr_handover_report *")
        first, second = sorted((self, to), key=id)
        with first._lock, second._lock:
            call(lib.orr_env_hand_over, self._pointer or closed(), to._pointer or closed(),
                 ffi.new("orr_handover_rules *", {"drop": names}), moved)
        return {member: getattr(moved, member) for member, _ in ffi.typeof("orr_handover_report").fields}

    def linearize(self, inputs: str | Iterable[str] = (), outputs: str | Iterable[str] = ()) -> LinearModel:
        """The linear model of the plant and the continuous variables, about where they stand."""
        with self._lock:
            found = call(lib.orr_env_linearize, self._pointer or closed(), text_list(inputs), text_list(outputs))
        return linear_model_of(ffi.gc(found, lib.orr_linear_model_free))

    def save(self, path: FilePath) -> None:
        """Writes a snapshot, which holds the scenario too, for `orrery.restore`."""
        with self._lock:
            call(lib.orr_env_save, self._pointer or closed(), encode_path(path))

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            env, size = self._pointer or closed(), ffi.new("size_t *")
            saved = ffi.gc(call(lib.orr_env_save_bytes, env), lib.g_bytes_unref)
            start = lib.g_bytes_get_data(saved, size)
            self._rows.append(self._take_rows(lib.orr_env_take_rows, env))
            return from_bytes, (bytes(ffi.buffer(start, size[0])),), {"_rows": list(self._rows)}

    def __repr__(self) -> str:
        with self._lock:
            return f"<orrery.Environment at time {self.time:g}>" if self._pointer else "<orrery.Environment, closed>"


def from_bytes(snapshot: bytes) -> Environment:
    saved = ffi.gc(lib.g_bytes_new(snapshot, len(snapshot)), lib.g_bytes_unref)
    return Environment(call(lib.orr_env_restore_bytes, saved, NULL))


def restore(path: FilePath) -> Environment:
    """Goes on from the snapshot of an environment, or from the command's snapshot of a single run."""
    return Environment(call(lib.orr_env_restore, encode_path(path), NULL))
