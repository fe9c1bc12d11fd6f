"""The exceptions."""
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._result import Result


class Problem(NamedTuple):
    """A cause, and where it was written. In a dict, `file` is the path of keys. It is None for nowhere."""
    file: str | None
    line: int
    column: int
    text: str


class Error(Exception):
    """The base of Orrery's exceptions. Its message has a line for each of its `problems`."""
    problems: tuple[Problem, ...] = ()


class ScenarioError(Error, ValueError):
    """The scenario is wrong."""


class UsageError(Error, ValueError):
    """A call was given something that it cannot take, or came after `close`."""


class UnknownNameError(UsageError, KeyError):
    """The model has no value of that name."""

    def __str__(self) -> str:
        return str(self.args[0])


class RunError(Error):
    """A run could not start, or went wrong. From `orrery.run`, `result` has the other runs."""
    result: "Result | None" = None


class LimitError(Error):
    """Something is larger than Orrery's limits or the memory allow."""


class SnapshotError(Error):
    """A snapshot is damaged or does not match."""


class FileError(Error, OSError):
    """A file could not be read or written."""
