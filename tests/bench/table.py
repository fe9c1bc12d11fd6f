"""Times each benchmark beside its peer, and prints the ratios and their targets as one Markdown table.

usage: table.py ORRERY_BENCH PEERS_FOLDER [WORKLOAD...]
       table.py ORRERY_BENCH PEERS_FOLDER sizes       costs that have no target, at two sizes
       table.py ORRERY_BENCH PEERS_FOLDER features    see features.py

Cimba is not packaged. $CIMBA_BENCH may name a driver that takes the same arguments as orrery-bench and
prints `ns=`; without it, Cimba's time is SystemC's over the factor by which Cimba 3.0 was found to beat it.
"""
import os
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import features
from rows import ROWS, SIZED_ROWS, Bound, Peer, Row

REPEATS, ENOUGH_S = 3, 3
HERE = Path(__file__).parent
Figures = dict[str, float]


class Failed(Exception):
    pass


@cache
def measure(*command: str | Path) -> Figures:
    """Each `key=number` that the command prints in a few tries: the least `ns`, and the median of any other."""
    tries: list[Figures] = []
    begin = time.monotonic()
    while len(tries) < REPEATS and time.monotonic() - begin < ENOUGH_S:
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise Failed(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        tries.append({key: float(value) for key, value in re.findall(r"(\w+)=(-?\d[\d.]*(?:e[-+]\d+)?)", done.stdout)})
    columns = {key: [found[key] for found in tries] for key in tries[0]}
    return {key: min(values) if key == "ns" else statistics.median(values) for key, values in columns.items()}


def spelt(ns: float) -> str:
    unit, size = next((unit, size) for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3), ("ns", 1))
                      if ns >= 0.9995 * size or size == 1)
    return f"{ns / size:.3g} {unit}"


def judged(figure: str, target: str, missed: bool) -> list[str]:
    return [f"**{figure}, a miss**" if missed else figure, target]


def errors(ours: Figures, theirs: Figures) -> str:
    if "error" not in theirs:
        return ""
    return f"errors {ours['error']:.1e} and {theirs['error']:.1e}" + (
        "; the peer did not reach ours" if theirs["error"] > ours["error"] else "")


@dataclass(frozen=True)
class Table:
    bench: Path
    peers: Path

    def ours(self, arguments: str) -> Figures:
        if arguments == "package.py":
            return measure(sys.executable, HERE / arguments, self.bench.parents[2] / "cli/orrery")
        return measure(self.bench, *arguments.split())

    def theirs(self, peer: Peer, ours: Figures) -> Figures | None:
        program, *words = peer.command.replace("ERROR", str(ours.get("error"))).split()
        path = self.bench if program == "BENCH" else self.peers / program
        if program == "cimba":
            path = Path(os.environ.get("CIMBA_BENCH", path))
        if not path.is_file():
            return None
        found = measure(path, *(word.replace("@", str(HERE / "peers")) for word in words))
        if "value" in found and abs(found["value"] - ours["expected"]) > ours["tolerance"]:
            raise Failed(f"{peer.command} gives {found['value']}, not {ours['expected']}")
        return {**found, "ns": found["ns"] / peer.factor}

    def row_cells(self, row: Row) -> list[str]:
        ours = self.ours(row.arguments)
        timed: list[tuple[str, Figures]] = []
        for peer in row.peers:
            if not (timed and peer.factor != 1) and (theirs := self.theirs(peer, ours)):
                timed.append((peer.name, theirs))
        if not timed:
            return [f"{row.peers[0].name}: absent", f"{spelt(ours['ns'])} per {row.per}", "", f"{row.target:g}×", ""]
        # The fastest of those that reach our error, or else the nearest to it.
        name, theirs = min(timed, key=lambda one: (max(one[1].get("error", 0), ours.get("error", 0)), one[1]["ns"]))
        ratio = theirs["ns"] / ours["ns"]
        return [f"{name}: {spelt(theirs['ns'])}", f"{spelt(ours['ns'])} per {row.per}",
                *judged(f"{ratio:.2f}×", f"{row.target:g}×", ratio < row.target), errors(ours, theirs)]

    def bound_cells(self, row: Bound) -> list[str]:
        ours = self.ours(row.arguments)
        value, bare = ours[row.key], {key[5:]: figure for key, figure in ours.items() if key.startswith("bare_")}
        missed = value < row.target if row.relation == "at least" else value > row.target
        cells = judged(f"{value:,.0f}" if value >= 100 else f"{value:.3g}", f"{row.relation} {row.target:,g}", missed)
        if not bare:
            return ["", "", *cells, row.meaning]
        return [f"GSL: {spelt(bare['ns'])}", f"{spelt(ours['ns'])} per solve", *cells,
                f"{row.meaning}; errors {ours['error']:.1e} and {bare['error']:.1e}"]

    def print_ratios(self, rows: list[Row | Bound]) -> bool:
        """A row that fails does not stop the others. Returns whether none did."""
        heading("Workload", "Statistics", "Peer", "Orrery", "Figure", "Target", "Notes")
        sound = True
        for row in rows:
            try:
                cells = self.row_cells(row) if isinstance(row, Row) else self.bound_cells(row)
            except Failed as failure:
                print(failure, file=sys.stderr)
                cells, sound = ["", "", "**failed**", "", ""], False
            show(f"`{row.arguments}`", row.statistics, *cells)
        return sound

    def print_sizes(self) -> None:
        heading("Workload", "Per", "Small N", "Large N")
        for unit, arguments, *sizes in SIZED_ROWS:
            show(f"`{arguments.format('N')}`", unit,
                 *(f"{size:,}: {spelt(self.ours(arguments.format(size))['ns'])}" for size in sizes))


def show(*texts: str) -> None:
    print("|", " | ".join(texts), "|", flush=True)


def heading(*texts: str) -> None:
    show(*texts)
    print("|---" * len(texts) + "|")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    table, chosen = Table(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()), sys.argv[3:]
    os.environ["PYTHONPATH"] = str(table.bench.parents[2] / "python")
    if chosen == ["sizes"]:
        table.print_sizes()
    elif chosen[:1] == ["features"]:
        features.print_table(table.bench, chosen[1:])
    elif unknown := set(chosen) - {row.arguments.split()[0] for row in ROWS}:
        sys.exit(f"the table has no row for {' '.join(sorted(unknown))}")
    elif not table.print_ratios([row for row in ROWS if not chosen or row.arguments.split()[0] in chosen]):
        sys.exit(1)


if __name__ == "__main__":
    main()
