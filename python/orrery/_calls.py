"""Passing values and errors to and from C."""
import datetime
import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from ._errors import Error, FileError, LimitError, Problem, RunError, ScenarioError, SnapshotError, UsageError
from ._native import ffi, lib

Pointer = Any
Array = npt.NDArray[np.float64]
Time = float | str | datetime.timedelta
Kernel = Literal["auto", "interpreted", "compiled"]
FilePath = str | os.PathLike[str]

KERNELS = {"auto": lib.ORR_KERNEL_AUTO, "interpreted": lib.ORR_KERNEL_INTERPRETED, "compiled": lib.ORR_KERNEL_COMPILED}
# These go by orr_run_status, and then PY_MET.
STATUSES: list[str] = [*(ffi.string(lib.cli_status_name(status)).decode() for status in range(lib.PY_MET)), "met"]
EXCEPTIONS: dict[int, type[Error]] = {
    lib.ORR_ERROR_SCENARIO: ScenarioError, lib.ORR_ERROR_LIMIT: LimitError, lib.ORR_ERROR_MISUSE: UsageError,
    lib.ORR_ERROR_STALE: RunError, lib.ORR_ERROR_SNAPSHOT: SnapshotError, lib.ORR_ERROR_IO: FileError,
}


def encode(value: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"a str is needed, not {value!r}")
    if "\0" in value:
        raise UsageError(f"{value[:80]!r} has a NUL character")
    return value.encode("utf-8", "surrogateescape")


def encode_path(path: FilePath) -> bytes:
    return encode(os.fspath(path))


def text(pointer: Pointer) -> str:
    return str(ffi.string(pointer), "utf-8", "surrogateescape")


def texts(pointer: Pointer, count: int) -> list[str]:
    return [text(pointer[i]) for i in range(count)]


def take_text(pointer: Pointer) -> str:
    return text(ffi.gc(pointer, lib.g_free))


def text_list(values: str | Iterable[str]) -> Pointer:
    """An array of texts that ends with NULL, and keeps them alive."""
    items = [ffi.new("char[]", encode(value)) for value in ([values] if isinstance(values, str) else values)]
    return ffi.gc(ffi.new("char *[]", [*items, ffi.NULL]), lambda _: items.clear())


def doubles(array: Array) -> Pointer:
    return ffi.from_buffer("double[]", array)


def view(pointer: Pointer, *shape: int) -> Array:
    """The doubles at a pointer, which the array keeps alive."""
    count = math.prod(shape)
    return np.frombuffer(ffi.buffer(pointer, 8 * count)).reshape(shape) if count else np.empty(shape)


def exception_of(error: Pointer, kind: type[Error] | None = None) -> Error:
    count = ffi.new("size_t *")
    problems = lib.orr_error_problems(error, count)
    chosen: type[Error] = EXCEPTIONS.get(error.code, RunError) if kind is None else kind
    exception = chosen(text(error.message))
    exception.problems = tuple(
        Problem(text(each.place.file) if each.place.file else None, each.place.line, each.place.column, text(each.text))
        for each in (problems[i] for i in range(count[0])))
    return exception


def take_exception(slot: Pointer, kind: type[Error] | None = None) -> Error:
    """Empties a `GError **` that has been set."""
    try:
        return exception_of(slot[0], kind)
    finally:
        lib.g_clear_error(slot)


def call(function: Callable[..., Any], *arguments: Any, raises: type[Error] | None = None) -> Any:
    """Calls a function whose last parameter is a `GError **`, and raises that error."""
    slot = ffi.new("GError **")
    value = function(*arguments, slot)
    if slot[0]:
        raise take_exception(slot, raises)
    return value


def whole(name: str, value: int, least: int = 0, most: int = 2**64 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= value <= most:
        raise UsageError(f"{name} needs a whole number from {least} to {most}, not {value!r}")
    return int(value)


def choose(name: str, value: str, choices: Mapping[str, int]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}; not {value!r}")
    return choices[value]


def seconds(value: Time) -> float:
    """Takes a number, a timedelta, or text such as "1h 30min"."""
    if isinstance(value, str):
        number = ffi.new("double *")
        call(lib.orr_expression_evaluate, encode(value), {}, ffi.NULL, ffi.NULL, number, raises=UsageError)
        return float(number[0])
    if isinstance(value, np.timedelta64):
        return float(value / np.timedelta64(1, "s"))
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise UsageError(f'a time is a number of seconds, text such as "1h" or a timedelta; not {value!r}')
    return float(value)


def time_or_condition(until: Time, limit: Time) -> tuple[float, Pointer]:
    """Gives the time to run to, and the text of a condition or NULL."""
    try:
        time, condition = seconds(until), ffi.NULL
    except UsageError:
        if not isinstance(until, str):
            raise
        time, condition = math.inf, encode(until)
    latest = seconds(limit)
    return time if time <= latest or math.isnan(time) else latest, condition


def take_bytes(pointer: Pointer) -> bytes:
    owner, size = ffi.gc(pointer, lib.g_bytes_unref), ffi.new("size_t *")
    start = lib.g_bytes_get_data(owner, size)
    return bytes(ffi.buffer(start, size[0]))


def restore_bytes(restore: Callable[..., Pointer], snapshot: bytes) -> Pointer:
    return call(restore, ffi.gc(lib.g_bytes_new(snapshot, len(snapshot)), lib.g_bytes_unref), ffi.NULL)


def distinct(names: list[str]) -> list[str]:
    """Adds underscores to the titles that repeat, as the command's files do."""
    taken, seen, titles = set(names), set(), []
    for name in names:
        if name in seen:
            while name in taken:
                name += "_"
        taken.add(name)
        seen.add(name)
        titles.append(name)
    return titles
