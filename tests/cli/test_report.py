"""report.html, as headless Chromium shows it."""
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from conftest import ROOT, Command

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or ""
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium")
OFFLINE = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " \
          "--disable-component-update --disable-sync"


class Page(HTMLParser):
    """The elements and text of a report, once its scripts have run."""

    def __init__(self, report: Path) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict[str, str | None]]] = []
        self.texts: list[tuple[str, str]] = []
        assert report.stat().st_size < 5e6
        done = subprocess.run(
            [BROWSER, *OFFLINE.split(), *["--no-sandbox"] * (os.geteuid() == 0), "--enable-logging=stderr",
             f"--user-data-dir={report.parent}/browser", "--dump-dom", report.as_uri()],
            capture_output=True, encoding="utf-8", timeout=300, check=True)
        assert not re.findall(r".*:CONSOLE.*", done.stderr)
        self.feed(done.stdout)
        assert "Environments" in self.text_of("h2")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        if self.elements:
            self.texts.append((self.elements[-1][0], data))

    def text_of(self, tag: str) -> list[str]:
        return [text for within, text in self.texts if within == tag]

    def marks(self, tag: str, kind: str) -> list[dict[str, str | None]]:
        return [attributes for name, attributes in self.elements if name == tag and attributes.get("class") == kind]


def report_of(orrery: Command, scenario: str, *options: str) -> Page:
    orrery("run", orrery.write(scenario), "--out", "out", "--series", "none", *options)
    return Page(orrery.folder / "out/report.html")


def test_the_main_example_has_every_part(orrery: Command) -> None:
    page = report_of(orrery, (ROOT / "examples/reheat.yaml").read_text(encoding="utf-8"), "--runs", "4")
    assert {"Trends", "Resources", "Histograms", "Figures", "Hand-over"} <= set(page.text_of("h2"))
    assert {"yard", "furnace"} <= set(page.text_of("b")) and any("±" in text for text in page.text_of("small"))
    assert page.marks("path", "band") and page.marks("rect", "bar")
    assert not [tag for tag, attributes in page.elements if {"src", "href"} & set(attributes)]


def test_a_spike_of_one_row_survives_and_is_marked(orrery: Command) -> None:
    page = report_of(orrery, """
duration: 300000
operators: [{id: flow, op: schedule}]
interventions: [{at: 123457, target: flow, value: 50}, {at: 123458, target: flow, value: 0}]
""")
    heights = re.findall(r"[ML][\d.]+ ([\d.]+)", page.marks("path", "line")[0]["d"] or "")
    assert sorted(map(heights.count, set(heights)))[0] == 1 and "50" in page.text_of("text")
    assert len(page.marks("line", "marker")) == 1 and "123457" in page.text_of("td")


def test_the_gantt_chart_has_each_holding(orrery: Command) -> None:
    page = report_of(orrery, """
resources: {pit: {capacity: 2}}
processes: {ingot: {start: [0, 1, 2], steps: [request: pit, wait: 5]}}
""")
    assert {"ingot: 0 to 5", "ingot: 1 to 6", "ingot: 5 to 10"} <= set(page.text_of("title"))
    assert [text for text in page.text_of("text") if "pit" in text] == ["pit 1", "pit 2"]


def test_axes_have_the_units_of_the_duration_and_no_column_is_empty(orrery: Command) -> None:
    page = report_of(orrery, "duration: 30d\nwarmup: 1d\nvariables: {x: 1}")
    assert "20 d" in page.text_of("text") and page.marks("rect", "warmup")
    assert page.text_of("th") == ["name", "mean", "min", "max", "final"]


def test_a_failed_run_shows_its_cause_and_no_empty_figures(orrery: Command) -> None:
    name = orrery.write("duration: 5\nvariables: {x: 1}\nprocesses: {p: {start: 2, steps: [wait: -x]}}")
    orrery("run", name, "--out", "out", status=1)
    page = Page(orrery.folder / "out/report.html")
    assert page.text_of("h2") == ["Trends", "Environments"] and "cannot wait for -1" in "".join(page.text_of("p"))


def test_a_sweep_is_plotted_and_notes_stay_text(orrery: Command) -> None:
    note = "</script><!-- <img src=x> &amp; \u2028"
    page = report_of(orrery, json.dumps({
        "duration": 5, "runs": 2, "parameters": {"level": 1}, "sweep": {"level": [1, 2, 4]},
        "operators": [{"id": "x", "op": "constant", "value": "2 * level", "note": note}]}))
    assert {"level = 1: 2", "level = 2: 4", "level = 4: 8"} <= set(page.text_of("title"))
    assert note in page.text_of("td") and "img" not in dict(page.elements)


def test_a_huge_model_makes_a_small_page(orrery: Command) -> None:
    operators = [{"id": f"x{i}", "op": "ou", "std": 1e-7, "tau": 5, "note": "<" * 900} for i in range(400)]
    changes = [{"at": i / 10, "target": "level", "value": i} for i in range(5000)]
    page = report_of(orrery, json.dumps({
        "duration": 512, "runs": 2, "variables": {"level": 0}, "operators": operators, "interventions": changes,
    }), "--kernel", "interpreted")
    assert any("of 401 series" in text for text in page.text_of("p"))
