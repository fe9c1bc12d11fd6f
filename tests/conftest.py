"""Fixtures for the tests that drive the built command, which $ORRERY names."""
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any, Generator

import pytest

ROOT = Path(__file__).resolve().parent.parent

UNDER_SANITIZERS = "sanitizers cannot run under a cap on memory"


@pytest.hookimpl(hookwrapper=True)
def fail_skips_in_ci() -> Generator[None, Any, None]:
    """CI has every package, so a test or a file that is skipped there has failed."""
    report = (yield).get_result()
    if os.environ.get("CI") and report.skipped and UNDER_SANITIZERS not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"CI skips no test: {report.longrepr}"


pytest_runtest_makereport = pytest_make_collect_report = fail_skips_in_ci


def fenced(language: str) -> dict[str, str]:
    """The documentation's code blocks in a language, by page and line. Fragments are left out."""
    blocks = {}
    for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(rf"^```{language}\n(.*?)^```$", text, re.M | re.S):
            line = text.count("\n", 0, block.start()) + 1
            blocks[f"{page.name}:{line}"] = block[1]
    return blocks


class Command:
    """Runs orrery in a scratch folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.program = os.environ.get("ORRERY", str(ROOT / "build/cli/orrery"))

    def write(self, text: str, name: str = "model.yaml") -> str:
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def __call__(self, *arguments: str | Path, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([self.program, *arguments], cwd=self.folder, stderr=subprocess.PIPE, encoding="utf-8",
                              timeout=300, **options)
        assert done.returncode == status, done.stderr
        return done

    def summary(self, scenario: str, *options: str, status: int = 0) -> Any:
        return json.loads(self("run", self.write(scenario), "--json", *options, status=status).stdout)


@pytest.fixture
def orrery(tmp_path: Path) -> Command:
    return Command(tmp_path)
