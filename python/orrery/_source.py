"""Turns a path, YAML text or a dict into a description, and back."""
import datetime
import json
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._calls import FilePath, Pointer, call, choose, doubles, encode, encode_path, seconds, text, text_list, view
from ._errors import LimitError, ScenarioError, UsageError
from ._native import ffi, lib
from ._tables import KEYS_OF_DATA, Numbers, spell_table

Source = FilePath | Mapping[str, Any]
SEQUENCES = (list, tuple, range, np.ndarray, pd.Series, pd.Index)
VIEWS = dict.fromkeys(("observed", "measured", "true"), 0)


def spell(value: Any, path: str) -> str:
    """The text that YAML would have for a single value."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA:
        return ""
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (datetime.timedelta, np.timedelta64)):
        return repr(seconds(value))  # type: ignore[arg-type]
    if isinstance(value, numbers.Real):
        return str(value) if isinstance(value, numbers.Integral) else repr(float(value))
    if isinstance(value, (datetime.date, np.datetime64)):
        return str(pd.Timestamp(value).isoformat())
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise ScenarioError(f"{path}: a scenario cannot hold a {type(value).__name__}; "
                        "it takes dicts, lists, text, numbers and times")


def put(parent: Pointer, key: str | None, value: Any, path: str, depth: int = 0) -> None:
    """Adds a value to a map, or with no key to a list. `path` is where errors say that it was written."""
    if depth > lib.ORR_MAX_NESTING:
        raise LimitError(f"{path[:80]}...: this is nested too deeply, or contains itself")
    name = ffi.NULL if key is None else encode(key)
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, Numbers):
        node = lib.orr_spec_new_numbers(doubles(value.values), value.values.size)
    elif isinstance(value, Mapping):
        node = lib.orr_spec_new()
    elif isinstance(value, SEQUENCES):
        node = lib.orr_spec_new_list()
    else:
        node = lib.orr_spec_new_text(encode(spell(value, path)))
    lib.orr_spec_put(parent, name, node)
    # Files are looked for beside the place that names them, so a place must not seem to be in a folder.
    place = (lib.g_intern_string(encode(path.replace("/", "|"))), 1, 1)
    lib.orr_spec_locate(node, place, place)
    if isinstance(value, Mapping):
        for label, item in value.items():
            inner = f"{path}.{label}"
            put(node, spell(label, inner), spell_table(item, inner) if key == "tables" else item, inner, depth + 1)
    elif isinstance(value, SEQUENCES):
        for index, item in enumerate(value):
            put(node, None, item, f"{path}[{index}]", depth + 1)


def tree_of(spec: Pointer) -> Any:
    """What `put` would take to make a description again."""
    kind = lib.orr_spec_kind_of(spec)
    if kind == lib.ORR_SPEC_TEXT:
        return text(lib.orr_spec_text(spec))
    if kind == lib.ORR_SPEC_NUMBERS:
        count = ffi.new("size_t *")
        values = lib.orr_spec_numbers(spec, count)
        return Numbers(view(values, count[0]).copy())
    children = [lib.orr_spec_item(spec, i) for i in range(lib.orr_spec_length(spec))]
    if kind == lib.ORR_SPEC_LIST:
        return [tree_of(child) for child in children]
    return {text(lib.orr_spec_key(child)): tree_of(child) for child in children}


def spec_of(tree: Mapping[str, Any]) -> Pointer:
    spec = ffi.gc(lib.orr_spec_new(), lib.orr_spec_free)
    for key, value in tree.items():
        put(spec, spell(key, "the scenario"), value, str(key))
    return spec


def assignment(name: str, value: Any) -> str:
    """What --set would take."""
    def plain(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {spell(key, name): plain(each) for key, each in item.items()}
        if isinstance(item, np.ndarray) and not item.ndim:
            item = item[()]
        return [plain(each) for each in item] if isinstance(item, SEQUENCES) else spell(item, name)

    if b"=" in encode(name):
        raise UsageError(f"cannot set {name!r}: a name has no '='")
    spelt = plain(value)
    return f"{name}={spelt if isinstance(spelt, str) else json.dumps(spelt, ensure_ascii=False)}"


def items_of(argument: str, value: Mapping[str, Any] | None) -> list[tuple[str, Any]]:
    if value is not None and not isinstance(value, (Mapping, pd.Series)):
        raise UsageError(f"{argument} needs a dict by name, not a {type(value).__name__}")
    return [] if value is None else list(value.items())


def is_yaml(source: str) -> bool:
    return ("\n" in source or ": " in source or source.lstrip().startswith("{")) and not os.path.isfile(source)


def fits_doubles(column: pd.Series) -> bool:
    """A large whole number, such as a seed, must keep its digits."""
    return bool(column.dtype.kind == "f" or (column.dtype.kind in "iu" and not (column.abs() >= 1e15).any()))


class Scenario:
    """A description that holds all that its files held, so that it gives the same runs whenever it is run."""

    def __init__(self, source: Source, settings: Mapping[str, Any] | None, tables: Mapping[str, Any] | None,
                 view: str | None) -> None:
        self.title = "scenario"
        if isinstance(source, Mapping):
            self.spec = spec_of(source)
            call(lib.orr_scenario_read_files, self.spec)
        elif isinstance(source, str) and is_yaml(source):
            self.spec = ffi.gc(call(lib.orr_scenario_parse, encode(source), b"scenario"), lib.orr_spec_free)
        elif isinstance(source, (str, os.PathLike)):
            self.spec = ffi.gc(call(lib.orr_scenario_read, encode_path(source)), lib.orr_spec_free)
            self.title = os.path.basename(source)
        else:
            raise TypeError(f"a source is a path, YAML text or a dict, not a {type(source).__name__}")
        for name, table in items_of("tables", tables):
            self.put_table(name, table)
        self.assignments = [assignment(name, value) for name, value in items_of("set", settings)]
        if view is not None:
            choose("view", view, VIEWS)
            self.assignments.append(f"output.view={view}")
        for each in self.assignments:
            call(lib.orr_scenario_set, self.spec, encode(each))

    def put_table(self, name: str, table: Any) -> None:
        tables = lib.orr_spec_get(self.spec, b"tables")
        if not tables or lib.orr_spec_kind_of(tables) != lib.ORR_SPEC_MAP:
            tables = lib.orr_spec_put(self.spec, b"tables", lib.orr_spec_new())
        old = lib.orr_spec_get(tables, encode(name))
        keys = tree_of(old) if old and lib.orr_spec_kind_of(old) == lib.ORR_SPEC_MAP else {}
        is_curve = "key" not in keys and "grid" not in keys
        kept = {key: value for key, value in keys.items() if key not in KEYS_OF_DATA or (key == "y" and not is_curve)}
        if not isinstance(table, Mapping):
            table = {"file" if isinstance(table, (str, os.PathLike)) else "rows": table}
        put(tables, name, spell_table(kept | dict(table), f"tables.{name}"), f"tables.{name}")
        call(lib.orr_scenario_read_files, self.spec)

    def can_set(self, name: Any) -> bool:
        trial = ffi.gc(lib.orr_spec_copy(self.spec), lib.orr_spec_free)
        return bool(lib.orr_scenario_set(trial, encode(f"{name}=1"), ffi.NULL))

    def put_sweep(self, sweep: Any) -> None:
        if isinstance(sweep, pd.Series) and sweep.name is not None:
            sweep = sweep.to_frame()
        if isinstance(sweep, pd.DataFrame):
            swept = [name for name in sweep.index.names if name and name not in sweep and self.can_set(name)]
            sweep = sweep.reset_index(swept) if swept else sweep
        for name in sweep if isinstance(sweep, (Mapping, pd.DataFrame)) else ():
            if any(each.startswith(f"{name}=") for each in self.assignments):
                raise UsageError(f"'{name}' is both set and swept")
        if isinstance(sweep, np.ndarray):
            raise UsageError("a sweep needs names; give the array as pandas.DataFrame(array, columns=names)")
        if isinstance(sweep, pd.DataFrame) and all(fits_doubles(column) for _, column in sweep.items()):
            values = np.ascontiguousarray(sweep.to_numpy(float, na_value=np.nan))
            names = text_list(map(str, sweep.columns))
            lib.orr_sweep_set_points(self.spec, names, values.shape[1], doubles(values), len(values))
            return
        if isinstance(sweep, pd.DataFrame):
            sweep = [list(sweep.columns), *sweep.astype(object).to_numpy().tolist()]
        put(self.spec, "sweep", sweep, "sweep")
        call(lib.orr_scenario_read_files, self.spec)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"spec": tree_of(self.spec)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, spec=spec_of(state["spec"]))
