"""report.html in a browser. What it shows is checked against the other files of the same run."""
import json
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import pytest
from browser import ENTER, LEFT, RIGHT, SHIFT, Page, numbers, start_browser
from conftest import ROOT, Command
from test_outputs import rows_of

Report = Callable[..., Page]

QUEUE = """
duration: 400
runs: 9
warmup: 20
parameters: {service: 0.7}
resources: {door: {capacity: 3}, desk: {capacity: 1}}
statistics: {waited: {quantiles: [0.5, 0.95], histogram: {lo: 0, hi: 4, bins: 8}}}
processes:
  source: {start: 0, steps: [loop: [wait: exponential(1), spawn: customer]]}
  customer:
    locals: {arrived: time}
    steps: [request: door, wait: 0.1, release: door, request: desk, tally: {waited: time - arrived},
            wait: exponential(service)]
"""
LOOP = """
duration: 50
dt: 0.5
operators:
  - {id: level, op: first_order, tau: 5, inputs: {u: valve}, unit: m}
  - {id: target, op: schedule, value: 20}
  - {id: valve, op: pid, Kc: 2, Ti: 4, inputs: {pv: level, sp: target}}
  - {id: noise, op: ou, std: 1, tau: 5}
interventions: [{at: 10, target: target, value: 30}]
processes: {clerk: {start: 30, steps: [log: {text: checked, kind: round}]}}
"""


@pytest.fixture(scope="module")
def driver() -> Iterator[Any]:
    yield from start_browser()


@pytest.fixture
def report(driver: Any, orrery: Command) -> Report:
    def run(scenario: str, *options: str, status: int = 0) -> Page:
        orrery("run", orrery.write(scenario), "--out", "out", *options, status=status)
        return Page(driver, orrery.folder / "out/report.html")
    return run


def summary_of(orrery: Command) -> Any:
    return json.loads((orrery.folder / "out/summary.json").read_text())


def series_of(orrery: Command, name: str) -> dict[tuple[int, float], float]:
    rows = rows_of(orrery.folder / "out/series.csv")
    return {(int(row["run"]), float(row["time"])): float(row[name] or "nan") for row in rows}


def assert_shows(text: str, *values: float) -> None:
    """Each number in the text is its value, rounded at its last digit."""
    words = text.replace(" %", "").replace(" to ", " ± ").split(" ± ")
    assert len(words) == len(values), text
    for word, value in zip(words, values):
        digits, _, exponent = word.partition("e")
        assert abs(float(word) - value) <= 0.51 * 10 ** (int(exponent or 0) - len(digits.partition(".")[2])), text


def assert_shows_sample(text: str, sample: Any) -> None:
    assert_shows(text, sample["mean"], *[sample["ci95"][1] - sample["mean"]] * (sample["variance"] > 0))


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "examples").glob("*.yaml")))
def test_each_example_agrees_with_its_summary_and_fits_a_phone(driver: Any, orrery: Command, name: str) -> None:
    orrery("run", ROOT / "examples" / name, "--out", "out", "--series", "none", "--runs", "2", "--until", "2d")
    page = Page(driver, orrery.folder / "out/report.html", width=390)
    assert {"Trends", "Figures", "Plant"} <= set(page.texts("h2"))
    across = summary_of(orrery)["across"]
    for row in page.table("#figures"):
        if row["mean"]:
            assert_shows(row["mean"].partition(" ± ")[0], across[row["name"]]["mean"]["mean"])
    assert page.each("html", "e.scrollWidth <= 390") == [True]
    assert min(page.each(".chart text", "e.getBoundingClientRect().height || 99")) >= 10
    assert not page.each("[src], [href]:not([href^='#'])", "e.tagName")


def test_checks_are_listed_with_failures_first(report: Report, orrery: Command) -> None:
    checks = "expect:\n" + "".join(
        f"  - {{id: {name}, kind: stat, signal: target, stat: max, at_most: {most}}}\n"
        for name, most in [("loose", 30), ("<b>tight", 25)])
    page = report(LOOP + checks, status=3)
    assert page.says("header", "1 of 2 checks failed")
    evidence = {check["id"]: check["evidence"] for check in summary_of(orrery)["expect"]}
    assert [(row["check"], row["verdict"], row["evidence"]) for row in page.table("#checks")] == [
        ("<b>tight", "fail", evidence["<b>tight"]), ("loose", "pass", evidence["loose"])]


def test_figures_agree_with_the_summary_and_sort_and_filter(report: Report, orrery: Command) -> None:
    page = report(QUEUE, "--seed", "18446744073709551615", "--set", "service=0.8", "--runs", "10")
    summary, rows = summary_of(orrery), page.table("#figures")
    assert page.texts("h1") == ["model.yaml"]
    assert {"18446744073709551615", "service=0.8", summary["version"]} <= set(page.texts("header dd"))
    assert [row["name"] for row in rows] == list(summary["across"])
    for row in rows:
        across, other = summary["across"][row["name"]], "count" if row["name"] == "waited" else "final"
        for statistic in "mean", other:
            assert_shows_sample(row[statistic], across[statistic])
        for extreme in "min", "max":
            assert_shows(row[extreme], across[extreme][extreme])
    asked = summary["distributions"]["waited"]
    assert_shows(rows[-1]["95 % quantile"].replace(" (", " to ").rstrip(")"), asked["quantiles"]["0.95"],
                 *asked["quantiles_ci95"]["0.95"])
    histogram = asked["histogram"]
    page.press("#histograms .chart", RIGHT * 2)
    assert_shows(page.texts("#histograms output")[0],
                 100 * histogram["bins"][1] / (sum(histogram["bins"]) + histogram["above"]))
    assert page.says("#histograms", "lies above the bins")

    page.press("#figures th button", ENTER, 1)
    means = [numbers(row["mean"])[0] for row in page.table("#figures")]
    assert means == sorted(means, reverse=True)
    page.enter("#figures input", "QUEUE desk")
    assert [row["name"] for row in page.table("#figures")] == ["desk.queue"]


def test_lines_and_read_outs_agree_with_the_series(report: Report, orrery: Command) -> None:
    page = report(LOOP)
    level, target, valve = (series_of(orrery, name) for name in ("level", "target", "valve"))
    page.enter("#trends input[type=search]", "level")
    corners = page.drawn("#trends .list", ".line")
    assert len(corners) == 2 * len(level)
    for time, value in corners:
        assert value == pytest.approx(level[0, round(2 * time) / 2], abs=0.02)
    page.read_at("12.7")
    for text, series in zip(page.texts("#loops output"), (level, target, valve), strict=True):
        assert_shows(text, series[0, 12.5])
    page.press("#trends .list .chart", RIGHT * 3 + LEFT)
    assert page.texts("#loops .readout b") == ["13.5 s"] * 2
    assert_shows(page.texts("#trends output")[0], level[0, 13.5])


def test_charts_zoom_and_pan_together(report: Report) -> None:
    page = report(LOOP)
    page.press("#trends .chart", "+")
    assert page.view() == ["12.5 s", "37.5 s"]
    page.press("#loops .chart", SHIFT + RIGHT)
    assert page.view() == ["18.75 s", "43.75 s"]
    axes = page.each("#trends .chart, #loops .chart", "[...e.querySelectorAll('.x')].map(t => t.textContent)")
    assert {tuple(label for label in labels if label.endswith("0 s")) for labels in axes} == {("20 s", "30 s", "40 s")}
    page.press("#loops .chart", "0")
    chart = page.find("#trends .chart")
    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", chart)
    actions = pytest.importorskip("selenium.webdriver").ActionChains(page.driver, duration=0)
    actions.click_and_hold(chart).move_by_offset(110, 0).release().perform()
    page.settle()
    assert [numbers(text)[0] for text in page.view()] == pytest.approx([23, 33], abs=1)


def test_any_names_can_be_overlaid(report: Report, orrery: Command) -> None:
    page = report(LOOP)
    for name in "noise", "valve":
        page.enter("#trends input[type=search]", name)
        page.click("#trends .corner input")
    page.read_at("20")
    for text, name in zip(page.texts(".overlay output"), ("noise", "valve"), strict=True):
        assert_shows(text, series_of(orrery, name)[0, 20])
    page.click(".overlay input")
    assert page.texts(".overlay text.y") == ["lowest", "highest"]


def test_bands_are_quantiles_of_the_runs_that_are_going_and_did_not_fail(report: Report, orrery: Command) -> None:
    page = report("""
runs: 30
parameters: {life: "uniform(10, 40)", fate: "uniform(0, 1)"}
variables: {x: 0}
processes:
  walk:
    start: 0
    steps:
      - {while: time < life, do: [set: {x: "x + normal(0, 1) + 99 * (fate < 0.2)"}, wait: exponential(1)]}
      - {set: {x: x + 1}}
      - {if: fate < 0.2, then: [wait: -1]}
""", status=1)
    good = [int(row["run"]) for row in rows_of(orrery.folder / "out/runs.csv") if not row["failure"]]
    paths = [[(time, x) for (each, time), x in series_of(orrery, "x").items() if each == run] for run in good]
    values = [[x for time, x in path if time <= 24][-1] for path in paths if path[-1][0] >= 24]
    assert 2 < len(values) < len(good) < 30 and page.says("header", "cannot wait for -1")
    page.read_at("24")
    assert page.says("#trends .readout", f"median of {len(values)} runs")
    twentieths = statistics.quantiles(values, n=20, method="inclusive")
    for text, ranks in zip(page.texts("#trends output")[1:], ([9], [4, 14], [0, 18]), strict=True):
        assert_shows(text, *[twentieths[rank] for rank in ranks])


def test_a_long_run_keeps_its_spikes_and_the_detail_of_a_day(report: Report) -> None:
    page = report("""
duration: 365d
dt: 1min
operators: [{id: flow, op: schedule}]
interventions: [{at: 200d + 7min, target: flow, value: 50}, {at: 200d + 8min, target: flow, value: 0}]
""", "--series", "none")
    assert max(value for _, value in page.drawn("#trends .list", ".line")) == pytest.approx(50, abs=0.1)
    assert page.says("#trends", "Every 16 rows")
    page.show("200d", "201d")
    page.read_at("200 d 7 min")
    assert page.texts("#trends .readout b") == ["200 d to 200 d 15 min"]
    assert page.texts("#trends output") == ["0 to 50"] and "200 d 12 h" in page.texts("#trends text.x")
    assert [row["time"] for row in page.table("#events")] == ["200 d 7 min", "200 d 8 min"]


def test_events_mark_the_charts_that_they_concern_and_can_be_filtered(report: Report) -> None:
    page = report(LOOP + "output: {start: '2024-02-29 23:59:45+02:00'}")

    def marked() -> set[str]:
        return set(page.each("#trends .card:has(.event)", "e.querySelector('h3 span').textContent"))

    assert marked() == {"target", "valve", "level"}
    assert [(row["time"], row["kind"], row["new"]) for row in page.table("#events")] == [
        ("2024-02-29 23:59:55", "▼step", "30"), ("2024-03-01 00:00:15", "◆round", "")]
    assert "03-01 00:00" in page.texts("#trends text.x")
    page.click("#events td button")
    assert page.says("#trends .nearby", "2024-02-29 23:59:55: step target 20 → 30")
    page.click("#events .legend input")
    assert not marked() and len(page.table("#events")) == 1
    page.enter("#events select", "all charts")
    assert marked() == {"level", "target", "valve", "noise"}


@pytest.mark.parametrize("cycles", [10, 60000], ids=["whole", "thinned"])
def test_histograms_weigh_time_after_the_warm_up(report: Report, cycles: int) -> None:
    page = report(f"""
warmup: 100
variables: {{x: 7}}
processes: {{p: {{start: 100, steps: [{{repeat: {cycles}, do: [set: {{x: 0}}, wait: 9, set: {{x: 1}}, wait: 1]}}]}}}}
""", "--series", "none")
    page.press("#histograms .chart", RIGHT * 9)
    assert page.texts("#histograms .readout b") == ["1"]
    assert numbers(page.texts("#histograms output")[0]) == [pytest.approx(10, abs=0.5 * (cycles > 10))]


def test_resources_come_by_load_with_holders_over_the_whole_run(report: Report, orrery: Command) -> None:
    page = report(QUEUE)
    across, rows = summary_of(orrery)["across"], page.table("#resources")
    assert [row["resource"] for row in rows] == page.texts("#resources h3 span") == ["desk", "door"]
    assert_shows(rows[0]["utilisation"].partition(" ± ")[0], 100 * across["desk.utilization"]["mean"]["mean"])
    assert_shows_sample(rows[0]["mean queue"], across["desk.queue"]["mean"])
    log = [row for row in rows_of(orrery.folder / "out/events.csv") if row["target"] == "desk"]
    last = max(i for i, row in enumerate(log) if row["kind"] == "release")
    start, end = float(log[last - 1]["time"]), float(log[last]["time"])
    page.show(str(start - 0.001), str(end + 0.001))
    page.read_at(str((start + end) / 2))
    assert last > 500
    assert_shows(page.texts("#resources .nearby")[0].partition("customer, ")[2], start, end)


def test_each_unit_that_is_held_has_a_lane(report: Report) -> None:
    page = report("""
duration: 10
resources: {pit: {capacity: 5}}
processes:
  big: {start: 0, steps: [request: {resource: pit, units: 4}, wait: 2, release: {resource: pit, units: 1}, wait: 99]}
  small: {start: 1, steps: [request: pit, wait: 3]}
""")
    assert [text for text in page.texts("#resources text.y") if "unit" in text] == [f"unit {i}" for i in range(5)]
    for time, held in ("0.5", 4), ("1.5", 5), ("3", 4), ("9", 3):
        page.read_at(time)
        assert len(page.texts("#resources .nearby div")) == held


def test_any_two_points_are_compared_run_by_run(report: Report, orrery: Command) -> None:
    page = report(QUEUE + "sweep: {service: [0.5, 0.7, 0.6, 0.8]}")
    sweep, runs = summary_of(orrery)["sweep"], rows_of(orrery.folder / "out/runs.csv")
    assert "waited" in page.texts("#sweep h3 span") and "door.busy" not in page.texts("#sweep h3 span")
    page.enter("#sweep input", "waited")
    for text, point in zip(page.texts("#sweep circle"), (0, 2, 1, 3), strict=True):
        assert_shows_sample(text.partition(": ")[2], sweep[point]["across"]["waited"]["mean"])

    def compared(a: float, b: float) -> dict[str, dict[str, str]]:
        page.enter("#comparison select", f"service = {a}", 0)
        page.enter("#comparison select", f"service = {b}", 1)
        return {row["name"]: row for row in page.table("#comparison")}

    assert_shows_sample(compared(0.5, 0.6)["waited"]["B − A"], sweep[2]["difference_from_first"]["waited"]["mean"])
    a, b = ([float(row["waited.mean"]) for row in runs if row["point"] == point] for point in "31")
    differences, rows = [q - p for p, q in zip(a, b)], compared(0.8, 0.7)
    student = 2.306004  # for 8 degrees of freedom
    assert_shows(rows["waited"]["B − A"], statistics.mean(differences), student * statistics.stdev(differences) / 3)
    assert rows["waited"]["B is"] == "significantly lower" and rows["door.busy"]["B is"] == "no difference"


def test_runs_that_share_keys_get_no_interval_that_is_too_narrow(report: Report, orrery: Command) -> None:
    page = report("""
duration: 1
runs: 40
parameter_keys: floor(run / 10)
parameters: {gain: 0, size: "normal(0, 1)"}
sweep: {gain: [0, 1, 2, 3]}
variables: {x: gain * size}
""")
    page.enter("#comparison select", "gain = 1", 0)
    assert page.says("#comparison", "upper bounds")
    # x is proportional to the gain, so 3 less 1 is the same as 2 less 0.
    assert_shows_sample(page.table("#comparison")[0]["B − A"],
                        summary_of(orrery)["sweep"][2]["difference_from_first"]["x"]["mean"])


def test_a_sweep_over_text_or_durations_has_their_axis(report: Report) -> None:
    page = report("""
duration: 1h
parameters: {delay: 1min}
sweep: {delay: [10min, 20min, 40min], solver.method: [rkf45, rk8pd]}
continuous: {x: {initial: 1, rate: -x / delay}}
""")
    assert page.texts("#sweep text.x") == ["rkf45", "rk8pd"] and page.says("#sweep h3", "against solver.method")
    page.enter("#sweep select", "delay", 1)
    assert {"10 min", "40 min"} <= set(page.texts("#sweep text.x")) and page.says("#sweep h3", "against delay")


def test_listed_points_are_dots_and_a_result_is_shown_by_its_final(report: Report) -> None:
    page = report("""
duration: 1
runs: 3
parameters: {a: 1, b: 1, noise: "normal(0, 1)"}
sweep: [{a: 1, b: 5}, {a: 2, b: 3}, {a: 4}]
results: {cost: a * b + noise}
""")
    assert page.says("#sweep h3", "final against b") and len(page.texts("#sweep circle")) == 3
    assert page.says("#sweep", "differ from point to point")


def test_the_diagram_has_signals_and_flows_and_opens_by_keyboard(report: Report) -> None:
    page = report((ROOT / "examples/site.yaml").read_text(encoding="utf-8"), "--until", "1h")
    assert {"front.FIC-101", "conversion.R-201", "product", "harbour.ship"} <= set(page.texts("#plant .title"))
    flows, signals = set(page.texts("#plant .flow")), page.texts("#plant .arrow:not(.flow)")
    assert {"finishing.batch puts into product", "product feeds harbour.ship", "harbour.line spawns harbour.ship",
            "front.upkeep.round requests crew"} <= flows
    assert "back.LIC-302.outflow is read by finishing.buffer" in signals
    assert page.says("#loops .readout", "reading front.FT-101") and page.says("#loops", "setpoint front.FIC-101.sp")
    page.press("#plant [aria-label='Open front.FIC-101']", ENTER)
    assert "front.FIC-101.pid is read by front.FIC-101.stiction" in page.texts("#plant .arrow")
    assert "front.E-102" in page.texts("#plant .outside .title")


def test_a_hand_over_shows_what_moved_and_how_it_settled(report: Report) -> None:
    page = report("""
duration: 1
init:
  coarse:
    model: {continuous: {lump: {guess: 0, rate: (60 - lump) / 5}}}
    map: {core: lump}
continuous: {core: {guess: 0, rate: 60 - core}}
""")
    assert page.table("#hand-over")[0] == {"coarse": "lump", "fine": "core", "how": "by map"}
    assert page.texts("#hand-over .node .title") == ["lump"] and page.says("#hand-over", "1 state and 0 processes")
    corners = page.drawn("#hand-over", ".line")
    assert max(time for time, _ in corners) > 25
    assert all(value == pytest.approx(60 - 60 * 2.718282 ** (-time / 5), abs=2) for time, value in corners)


def test_a_coarse_step_and_a_warm_up_say_how_long_they_ran(report: Report, orrery: Command) -> None:
    page = report(LOOP + "init: {coarse: {dt: 1}}")
    assert page.says("#hand-over", "the same plant at a step of 1") and "level" in page.texts("#hand-over h3 span")
    orrery.write(QUEUE, "coarse.yaml")
    page = report(QUEUE + "init: {coarse: {model: coarse.yaml, until: 75}}", "--force")
    assert "75" in page.texts("#hand-over dd") and page.says("#hand-over .readout", "mean so far")
    assert {"coarse": "customer", "fine": "customer", "kind": "process", "how": "by name"} in page.table("#hand-over")


def test_text_stays_text(report: Report) -> None:
    text = "</script><!-- <img src=x> &amp; é"
    page = report(json.dumps({
        "duration": 5, "note": text, "parameters": {"constructor": 1},
        "operators": [{"id": "__proto__", "op": "ou", "std": "constructor", "tau": 1, "note": text, "unit": text}],
        "output": {"signals": ["__proto__"]}, "processes": {"toString": {"start": 1, "steps": [{"log": text}]}},
    }), "--set", "constructor=(1<2)")
    assert page.table("#events")[0]["text"] == page.table("#figures")[0]["note"] == text
    assert page.says("#plant", text) and page.says("header", "constructor=(1<2)") and not page.each("img", "1")


def test_a_huge_model_can_be_searched_and_printed_and_says_what_is_left_out(report: Report, orrery: Command) -> None:
    operators = [{"id": f"x{i}", "op": "ou", "std": 1, "tau": 5, "note": "n" * 900} for i in range(2000)]
    page = report(json.dumps({
        "duration": 60, "runs": 2, "operators": operators,
        "processes": {"talker": {"start": 0, "steps": [{"loop": [{"log": "hello"}, {"wait": "1 / 1024"}]}]}},
    }), "--kernel", "interpreted")
    assert page.says("#trends", "Showing 8 of 2000 names") and page.says("#figures", "Showing 20 of 2000 results")
    assert page.says("#events", f"{60 * 1024 - 50000:,} events") and page.says("#plant", "60 of 2001 parts")
    page.enter("#trends input[type=search]", "x1999")
    page.read_at("31")
    assert_shows(page.texts("#trends output")[0], series_of(orrery, "x1999")[0, 31])
    assert page.table("#figures")[0]["note"].endswith("n…")


def test_printing_keeps_every_row(report: Report) -> None:
    page = report(json.dumps({"duration": 1, "variables": {f"v{i}": i for i in range(73)}}))
    page.driver.execute_script("""addEventListener("beforeprint", () =>
        document.body.dataset.printed = document.querySelectorAll("#figures tbody tr").length)""")
    page.driver.execute_cdp_cmd("Page.printToPDF", {})
    page.settle()
    assert page.each("body", "e.dataset.printed") == ["73"] and len(page.table("#figures")) == 20


def test_a_failed_run_shows_its_cause_and_no_figures(report: Report) -> None:
    page = report("duration: 5\nvariables: {x: 1}\nprocesses: {p: {start: 2, steps: [wait: -x]}}", status=1)
    assert page.texts("h2") == ["Trends", "Plant"] and page.says(".bad", "cannot wait for -1")


def test_a_resumed_run_says_what_it_lacks(driver: Any, orrery: Command) -> None:
    orrery("run", orrery.write(QUEUE), "--until", "300", "--snapshot", "state")
    orrery("resume", "state", "--out", "out")
    page = Page(driver, orrery.folder / "out/report.html")
    assert page.view() == ["300", "400"] and page.says("#trends", "before the snapshot are left out")


def test_extreme_missing_and_nearly_constant_values_are_drawn(report: Report, orrery: Command) -> None:
    page = report("""
duration: 20
runs: 2
operators:
  - {id: noise, op: ou, std: 1, tau: 5}
  - {id: narrow, op: expression, value: 1e9 + noise / 1000}
  - {id: huge, op: expression, value: 1e307 * noise}
  - {id: tiny, op: expression, value: 1e-300 * noise}
  - {id: endless, op: expression, value: "if(noise > 0, inf, 1)"}
  - {id: absent, op: expression, value: nan}
""")
    page.read_at("7")
    shown = dict(zip(page.texts("#trends .list h3 span"), page.texts("#trends .readout > span:first-of-type output")))
    for name in "narrow", "huge", "tiny":
        assert_shows(shown[name], series_of(orrery, name)[0, 7])
    assert len(shown["narrow"]) > 14 and shown["absent"] == "–"


def test_a_gantt_chart_says_what_it_leaves_out(report: Report) -> None:
    page = report("""
duration: 110000
resources: {desk: {capacity: 1}, hall: {capacity: 1000}}
processes:
  clerk: {start: 0, steps: [loop: [request: desk, wait: 0.75, release: desk, wait: 0.25]]}
  crowd: {start: 0, steps: [request: {resource: hall, units: 100}, wait: 5]}
""")
    assert page.says("#resources", "Holders after 99998.75 are left out") and page.says("#resources", "36 more units")
    page.read_at("99000.5")
    assert page.texts("#resources .nearby") == ["■unit 0: clerk, 99000 to 99000.75"]
