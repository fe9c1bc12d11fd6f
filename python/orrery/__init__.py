"""Simulation of systems that are part queue, part physics and part control loop.

`run` does an experiment and gives DataFrames. `start` gives a live environment, or many as lanes.
"""
from collections.abc import Mapping
from typing import Any, overload

from ._calls import KERNELS, Kernel, call, choose, encode, take_text, text, whole
from ._environment import Environment, restore
from ._errors import (Error, FileError, LimitError, Problem, RunError, ScenarioError, SnapshotError, UnknownNameError,
                      UsageError)
from ._lanes import Lanes
from ._linear import LinearModel
from ._native import ffi, lib
from ._result import Report, Result, run
from ._source import Scenario, Source
from ._truth import View

__all__ = [
    "Environment", "Error", "FileError", "Lanes", "LimitError", "LinearModel", "Problem", "Report", "Result",
    "RunError", "ScenarioError", "SnapshotError", "Source", "UnknownNameError", "UsageError", "describe", "restore",
    "run", "start",
]
__version__: str = text(lib.orr_version())


@overload
def start(source: Source, *, lanes: None = None, seed: int | None = None, run: int = 0,
          set: Mapping[str, Any] | None = None, tables: Mapping[str, Any] | None = None, rows: bool | None = None,
          timeline: bool = False, view: View | None = None, kernel: Kernel = "auto") -> Environment: ...


@overload
def start(source: Source, *, lanes: int, seed: int | None = None, run: int = 0,
          set: Mapping[str, Any] | None = None, tables: Mapping[str, Any] | None = None, rows: bool | None = None,
          timeline: bool = False, view: View | None = None, kernel: Kernel = "auto") -> Lanes: ...


def start(source: Source, *, lanes: int | None = None, seed: int | None = None, run: int = 0,
          set: Mapping[str, Any] | None = None, tables: Mapping[str, Any] | None = None, rows: bool | None = None,
          timeline: bool = False, view: View | None = None, kernel: Kernel = "auto") -> Environment | Lanes:
    """Starts run number `run` of a scenario, or with `lanes` that many runs from there on, at time 0.

    `source`, `seed`, `set`, `tables`, `view` and `kernel` are as for `orrery.run`. `rows` says whether recorded rows
    are kept: by default they are for an environment, and are not for lanes. `timeline` has an environment keep its own.
    """
    options = ffi.new("orr_env_options *", {
        "has_seed": seed is not None,
        "seed": 0 if seed is None else whole("seed", seed),
        "run": whole("run", run, most=lib.ORR_MAX_RUNS - 1),
        "kernel": choose("kernel", kernel, KERNELS),
        "keep_rows": lanes is None if rows is None else bool(rows),
    })
    count = None if lanes is None else whole("lanes", lanes, 1, lib.ORR_MAX_LANES)
    if timeline and count:
        raise UsageError("lanes keep no timeline; start one run, or use orrery.run")
    scenario = Scenario(source, set, tables, view)
    model = ffi.gc(call(lib.orr_model_new, scenario.spec), lib.orr_model_unref)
    while True:  # Only an interruption gives nothing, and Python's handler then runs here.
        if count is None:
            if env := call(lib.py_env_start, model, options):
                return Environment(env, timeline)
        elif plant := call(lib.py_plant_new, model, count, options):
            return Lanes(plant)


def describe(name: str | None = None) -> str:
    """Explains a key, an operator, a step, a function or a template, as `orrery describe` does."""
    return take_text(call(lib.orr_describe, ffi.NULL if name is None else encode(name)))
