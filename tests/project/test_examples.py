"""The operations studies in examples/ agree with theory and with their SimPy versions, and are no longer."""
import importlib
import json
import math
import random
from statistics import fmean, variance
from typing import Any

import pytest
from conftest import ROOT, Command

PEERS = ROOT / "tests/bench/peers"
ORRERY_RUNS, SIMPY_RUNS = 100, 12


def across(orrery: Command, study: str, *settings: str) -> Any:
    options = [word for setting in settings for word in ("--set", setting)]
    done = orrery("run", ROOT / f"examples/{study}.yaml", "--json", "--runs", str(ORRERY_RUNS), *options)
    return json.loads(done.stdout)["across"]


@pytest.mark.parametrize("study, statistic, options", [
    ("clinic", "mean", {}),
    *(("job_shop", "mean", {"rule": rule}) for rule in ("fifo", "shortest", "earliest_due")),
    ("stock_policy", "final", {}),
])
def test_agrees_with_simpy(orrery: Command, monkeypatch: pytest.MonkeyPatch, study: str, statistic: str,
                           options: dict[str, str]) -> None:
    monkeypatch.syspath_prepend(PEERS)
    random.seed(1)
    runs = [importlib.import_module(f"simpy_{study}").run(**options) for _ in range(SIMPY_RUNS)]
    figures = across(orrery, study, *(f"{name}={value}" for name, value in options.items()))
    for name in runs[0]:
        theirs, ours = [run[name] for run in runs], figures[name][statistic]
        error = math.sqrt(variance(theirs) / SIMPY_RUNS + ours["variance"] / ORRERY_RUNS)
        assert ours["mean"] == pytest.approx(fmean(theirs), abs=4 * error), name


@pytest.mark.parametrize("s, S", [(20, 60), (10, 25)])
def test_the_stock_policy_has_its_exact_cost(orrery: Command, s: int, S: int) -> None:
    """The position is uniform from s + 1 to S, and the stock is that less the Poisson demand of a lead time."""
    chances = [math.exp(demand * math.log(20) - 20 - math.lgamma(demand + 1)) for demand in range(120)]
    exact = 32 * 10 / (S - s) + fmean(
        sum(chance * max(0.5 * (position - demand), 5 * (demand - position)) for demand, chance in enumerate(chances))
        for position in range(s + 1, S + 1))
    cost = across(orrery, "stock_policy", f"s={s}", f"S={S}")["daily_cost"]["final"]
    assert cost["mean"] == pytest.approx(exact, abs=4 * math.sqrt(cost["variance"] / ORRERY_RUNS))


@pytest.mark.parametrize("study", ["clinic", "job_shop", "stock_policy"])
def test_is_no_longer_than_in_simpy(study: str) -> None:
    ours, theirs = (path.read_text(encoding="utf-8")
                    for path in (ROOT / f"examples/{study}.yaml", PEERS / f"simpy_{study}.py"))
    assert len(ours) <= len(theirs) and ours.count("\n") <= theirs.count("\n")
