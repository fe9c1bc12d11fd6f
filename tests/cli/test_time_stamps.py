"""Times that a model has stored keep their meaning when a start changes the clock."""
import pytest
from conftest import Command

SHOP = """
resources: {desk: {capacity: 5}}
stores:
  belt: {fields: [size, born], capacity: 2}
  dues: {order: priority}
variables: {free_at: 0, busy: 0, since: -1, last: {over: {i: 2}, value: 0}}
processes:
  door: {start: 0, steps: [loop: [wait: 1, spawn: job, spawn: {process: echo, with: {hour: time / 1h}}]]}
  job:
    locals: {arrived: time}
    steps:
      - request: desk
      - wait: 3
      - set: {busy: busy + (time - arrived)}
      - tally: {flow: time - arrived}
  echo: {locals: {hour: 0}, steps: [wait: 2, tally: {echo_lag: time - hour * 1h}]}
  feeder: {start: 0, steps: [loop: [put: {store: belt, value: {size: 7, born: time}}]]}
  packer:
    start: 0
    locals: {size: 0, born: 0, side: 0}
    steps:
      - loop:
          - wait: 1
          - get: {store: belt, into: {size: size, born: born}}
          - tally: {age: time - born, sizes: size, gap: "time - last[side]"}
          - set: {"last[side]": time, side: 1 - side}
          - {if: size < 0, then: [set: {since: time}]}
"""


def test_a_start_from_a_saved_run_moves_time_stamps_and_nothing_else(orrery: Command) -> None:
    saved = orrery.summary(SHOP + "duration: 1000.5", "--snapshot", "state")["values"]
    values = orrery.summary(SHOP + "duration: 100\ninit: {from: state}")["values"]
    for name, always in {"flow": 3, "echo_lag": 2, "age": 3, "sizes": 7, "gap": 2, "since": -1}.items():
        assert (values[name]["min"], values[name]["max"]) == pytest.approx((always, always), abs=1e-9), name
    assert values["busy"]["final"] == saved["busy"]["final"] + 300


def test_a_value_that_is_only_sometimes_a_time_stamp_is_refused(orrery: Command) -> None:
    model = """
duration: 10.5
processes:
  clerk: {start: 0, locals: {t: 0}, steps: [loop: [set: {t: time}, wait: 1, set: {t: time - t}, tally: {took: t}]]}
"""
    orrery.summary(model, "--snapshot", "state")
    refused = orrery("run", orrery.write(model + "init: {from: state}"), status=1)
    assert "'clerk' keeps a value that is a time" in refused.stderr
    assert orrery.summary(model + "init: {from: {file: state, drop: [clerk]}}")["values"]["took"]["max"] == 1


PLANT = """
dt: 1min
units: [{id: TIC-101, template: temperature_loop}]
degradation: [{kind: fouling, target: TIC-101, rate: 0.01, t_ref: 80}]
plan:
  maintenance:
    - {task: clean, target: TIC-101, every: 4d}
    - {task: remove_sensor, target: TT-101, at: 9d, duration: 1d}
output: {signals: [TIC-101.fouled, TT-101]}
"""


@pytest.mark.parametrize("init", ["{from: state}", "{coarse: {model: plant.yaml, until: 9.5d}}"])
def test_maintenance_keeps_its_times_across_a_start(orrery: Command, init: str) -> None:
    (orrery.folder / "plant.yaml").write_text(PLANT)
    unbroken = orrery.summary(PLANT + "duration: 9.5d", "--snapshot", "state")["values"]["TIC-101.fouled"]
    values = orrery.summary(PLANT + f"duration: 8d\ninit: {init}")["values"]
    assert values["TIC-101.fouled"]["max"] == pytest.approx(unbroken["max"], rel=0.02)
    assert values["TT-101"]["count"] == pytest.approx(7.5 * 24 * 60, abs=1)
