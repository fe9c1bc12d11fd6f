"""Every example runs. The examples and the manual's scenarios fit the JSON Schema."""
import json
import shutil
from typing import Any

import pytest
from conftest import ROOT, Command, fenced

EXAMPLES = {path.name: path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("examples/*.yaml"))}


@pytest.mark.parametrize("name", EXAMPLES)
def test_runs(orrery: Command, name: str) -> None:
    shutil.copytree(ROOT / "examples", orrery.folder, dirs_exist_ok=True)
    assert orrery.summary(EXAMPLES[name])["status"] in ("finished", "stopped", "ran dry")


def schema_errors(orrery: Command, scenarios: dict[str, str]) -> list[str]:
    jsonschema, yaml = pytest.importorskip("jsonschema"), pytest.importorskip("yaml")
    schema = json.loads(orrery("describe", "--schema").stdout)
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)

    def load(text: str) -> Any:
        # As an editor would: by way of JSON, in which keys and dates are text.
        return json.loads(json.dumps(yaml.safe_load(text), default=str))

    return [f"{name}: {error.json_path}: {error.message[:200]}"
            for name, text in scenarios.items() for error in kind(schema).iter_errors(load(text))]


def test_the_schema_accepts_good_scenarios(orrery: Command) -> None:
    cases = {path.name: path.read_text(encoding="utf-8") for path in ROOT.glob("tests/cases/*/*.yaml")}
    cases["flags"] = "# expect\nprocesses: {p: {steps: [stop: true, exit: true]}}"
    good = {name: text for name, text in cases.items() if "# expect" in text}
    assert not schema_errors(orrery, EXAMPLES | fenced("yaml") | good)


@pytest.mark.parametrize("text", ["duratoin: 5", "resources: {desk: {capacty: 2}}", "operators: 3",
                                  "processes: {p: {steps: [stop: false]}}"])
def test_the_schema_refuses_mistakes(orrery: Command, text: str) -> None:
    assert schema_errors(orrery, {"mistake": text})


@pytest.mark.parametrize("shape", ["[s]", "[[s]]", "{s: {s: 1}}"])
def test_the_command_survives_a_wrong_shape_under_each_key(orrery: Command, shape: str) -> None:
    for key in json.loads(orrery("describe", "--schema").stdout)["properties"]:
        file = orrery.write(f"{key}: {shape}\nno_such_key: 1")
        assert orrery("check", file, status=1).stderr.startswith("model.yaml:"), key
