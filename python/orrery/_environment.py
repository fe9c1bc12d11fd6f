"""One live run."""
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from . import _truth
from ._calls import (STATUSES, Array, FilePath, Pointer, Time, call, distinct, encode_path, restore_bytes, seconds,
                     take_bytes, take_exception, text_list, time_or_condition, whole)
from ._errors import UsageError
from ._linear import LinearModel, linear_model_of
from ._live import FIGURES, Live, closed
from ._native import ffi, lib

# A controller calls these at every step, so they are looked up once.
get, assign, advance, clock = lib.orr_env_get, lib.orr_env_set, lib.py_env_run, lib.orr_env_time
INTERRUPTED, NULL = lib.PY_INTERRUPTED, ffi.NULL


class Environment(Live):
    """A run that a program steers, from `orrery.start` or `orrery.restore`. `env[name]` reads and sets its values."""

    def __init__(self, env: Pointer, keeps_timeline: bool = False) -> None:
        super().__init__(ffi.gc(env, lib.orr_env_free), lib.orr_env_model(env))
        self._rows: list[Array] = []
        self._activities = ffi.gc(lib.orr_env_follow(env), lib.orr_activities_free) if keeps_timeline else None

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
        if type(until) is not float or limit is not math.inf:
            until, condition = time_or_condition(until, limit)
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
            return dict(zip(FIGURES, self._figures(lib.orr_env_figures, name, 1)[0].tolist()))

    def restart_statistics(self) -> None:
        with self._lock:
            lib.orr_env_restart_statistics(self._pointer or closed())

    def rows(self, clear: bool = False, view: _truth.View | None = None) -> pd.DataFrame:
        """The rows recorded so far, which with `clear` it then forgets. `view` picks the columns."""
        with self._lock:
            self._rows.append(self._take_rows(lib.orr_env_take_rows, self._pointer or closed()))
            frame = self._in_view(pd.DataFrame(np.concatenate(self._rows), columns=distinct(self._row_titles())), view)
            if clear:
                self._rows = []
            return frame

    def timeline(self) -> pd.DataFrame:
        """The regimes, transitions, tasks and faults so far, if it was started with `timeline=True`."""
        with self._lock:
            env = self._pointer or closed()
            if not self._activities:
                raise UsageError("only an environment from orrery.start(..., timeline=True) keeps its timeline")
            lib.orr_activities_end_now(self._activities, env)
            return _truth.timeline(self._activities)

    def plan(self, until: Time = math.inf) -> pd.DataFrame:
        """The regimes, transitions and tasks from now to a time or the end, which it finds by running a fork."""
        with self._lock:
            while not (ahead := call(lib.py_env_plan_ahead, self._pointer or closed(), seconds(until))):
                pass
        return _truth.timeline(ffi.gc(ahead, lib.orr_activities_free))

    def verdicts(self) -> pd.DataFrame:
        """A row for each of the scenario's `expect` checks, as the run stands."""
        with self._lock:
            env = self._pointer or closed()
            found = ((0, lib.orr_env_verdict(env, check)) for check in range(lib.orr_model_check_count(self._model)))
            return _truth.verdicts("run", found).drop(columns="run")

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
            env = self._pointer or closed()
            saved = take_bytes(call(lib.orr_env_save_bytes, env))
            self._rows.append(self._take_rows(lib.orr_env_take_rows, env))
            return from_bytes, (saved,), {"_rows": list(self._rows)}

    def __repr__(self) -> str:
        with self._lock:
            return f"<orrery.Environment at time {self.time:g}>" if self._pointer else "<orrery.Environment, closed>"


def from_bytes(snapshot: bytes) -> Environment:
    return Environment(restore_bytes(lib.orr_env_restore_bytes, snapshot))


def restore(path: FilePath, *, timeline: bool = False) -> Environment:
    """Goes on from the snapshot of an environment, or from the command's snapshot of a single run."""
    return Environment(call(lib.orr_env_restore, encode_path(path), NULL), timeline)
