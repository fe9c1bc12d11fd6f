"""Each folder includes only what lies below it."""
import re

import pytest
from conftest import ROOT

# The folders whose internal headers a folder may include, besides its own. The longest match applies.
MAY_USE: dict[str, list[str]] = {
    "include": [],
    "core": [],
    "events": ["core"],
    "ode": ["core"],
    "environments": ["core", "events", "ode"],
    "environments/scenario": [],
    "cli": [],
    "examples": [],
    "tests/bench": [],
}


@pytest.mark.parametrize("layer", MAY_USE)
def test_includes_point_downwards(layer: str) -> None:
    inner = [ROOT / other for other in MAY_USE if other.startswith(layer + "/")]
    allowed = [ROOT / folder for folder in (layer, "include", *MAY_USE[layer])]
    sources = [path for path in (ROOT / layer).rglob("*") if path.suffix in (".c", ".h", ".cpp")]
    assert sources
    crossings = [
        f"{source.relative_to(ROOT)} includes {name}"
        for source in sources
        if not any(map(source.is_relative_to, inner))
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(encoding="utf-8"), re.M)
        for header in ((source.parent / name).resolve(), (ROOT / name).resolve())
        if header.is_file() and not any(map(header.is_relative_to, allowed))
    ]
    assert not crossings
