"""A report as headless Chromium shows it from a file, and the ways in which a reader uses it."""
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

OFFLINE = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " \
          "--disable-component-update --disable-sync"
DRAWN = """
const done = arguments[0], frame = then => requestAnimationFrame(() => requestAnimationFrame(then));
(function check() { document.querySelector("main") ? frame(done) : setTimeout(check, 5); })();
"""
SHIFT, ENTER, LEFT, RIGHT = "\ue008", "\ue007", "\ue012", "\ue014"


def start_browser() -> Iterator[Any]:
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("chromedriver") or pytest.skip("needs chromedriver")
    options = webdriver.ChromeOptions()
    for argument in OFFLINE.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(argument)
    with webdriver.Chrome(service=webdriver.chrome.service.Service(program), options=options) as driver:
        yield driver


def numbers(text: str) -> list[float]:
    return [float(found) for found in re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", text)]


class Page:
    """`where` is always a CSS selector."""

    def __init__(self, driver: Any, report: Path, width: int = 1300) -> None:
        self.driver = driver
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                               {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        driver.get(report.as_uri())
        self.settle()

    def settle(self) -> None:
        """Waits until all is drawn. No script may have failed, and nothing may have been refused."""
        self.driver.execute_async_script(DRAWN)
        assert not self.driver.get_log("browser")

    def each(self, where: str, expression: str) -> Any:
        """A JavaScript expression of `e`, for each element."""
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", where)

    def texts(self, where: str) -> list[str]:
        return [" ".join(text.split()) for text in self.each(where, "e.textContent")]

    def says(self, where: str, words: str) -> bool:
        return any(words in text for text in self.texts(where))

    def table(self, where: str) -> list[dict[str, str]]:
        headings, *rows = self.each(f"{where} tr", "[...e.cells].map(cell => cell.textContent)")
        return [dict(zip(headings, row)) for row in rows]

    def find(self, where: str, index: int = 0) -> Any:
        return self.driver.find_elements("css selector", where)[index]

    def click(self, where: str, index: int = 0) -> None:
        self.driver.execute_script("arguments[0].click()", self.find(where, index))
        self.settle()

    def press(self, where: str, keys: str, index: int = 0) -> None:
        self.find(where, index).send_keys(keys)
        self.settle()

    def enter(self, where: str, text: str, index: int = 0) -> None:
        self.driver.execute_script(
            "arguments[0].value = arguments[1];"
            "for (const name of ['input', 'change']) arguments[0].dispatchEvent(new Event(name))",
            self.find(where, index), text)
        self.settle()

    def show(self, start: str, end: str) -> None:
        self.enter("input.time", start, 0)
        self.enter("input.time", end, 1)

    def read_at(self, time: str) -> None:
        self.enter("input.time", time, 2)

    def view(self) -> list[str]:
        return list(self.each("input.time", "e.value")[:2])

    def drawn(self, where: str, mark: str) -> list[tuple[float, float]]:
        """The corners of a path in the first chart there, in the units of its axes, which must be plain numbers."""
        labels = self.each(f"{where} .chart", """["x", "y"].map(axis => [...e.querySelectorAll("text." + axis)].map(
            text => [Number(text.previousSibling.getAttribute(axis + "1")), parseFloat(text.textContent)]))""")[0]

        def value(axis: int, pixel: float) -> float:
            (p0, v0), (p1, v1) = labels[axis][0], labels[axis][-1]
            return float(v0 + (pixel - p0) * (v1 - v0) / (p1 - p0))

        pixels = numbers(self.each(f"{where} {mark}", "e.getAttribute('d')")[0])
        return [(value(0, x), value(1, y)) for x, y in zip(pixels[::2], pixels[1::2])]
