"""tankq bench"""

import json
from dataclasses import dataclass

import tyro

from tankq.core.checks import check_range
from tankq.core.errors import unknown_name
from tankq.experiments.cli.flags import parse
lazy from tankq.core.console import announce_compiling, messages, results
lazy from tankq.experiments.bench import report
lazy from tankq.experiments.bench.comparison import measure
lazy from tankq.experiments.bench.rows import GROUPS, ROWS
lazy from tankq.experiments.bench.timing import Effort


@dataclass(frozen=True)
class Flags:
    """Measure tankq beside other tools, in one run. All the rows take about 40 minutes."""

    rows: tyro.conf.Positional[tuple[str, ...]] = ()
    """The rows to measure, or the groups `speeds`, `races` and `commands`. By default, all."""
    peers: bool = True
    """Without peers, and with no row named, only the speeds are measured: about half a minute."""
    repeats: int = 5
    """The samples of each side. The slowest rows take fewer."""
    seconds: float = 0.2
    """The length of each sample of a rate."""
    cap: float = 90
    """In a race: the CPU seconds after which a learner is stopped. Peers stop at 25 times tankq's too."""
    list: bool = False
    """Name the rows, and measure nothing."""
    json: bool = False
    """Print a JSON list with an object per row."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "bench", arguments)
    check_range("--repeats", flags.repeats, 1, 1000, whole=True)
    check_range("--seconds", flags.seconds, 0.05, 60)  # Windows counts CPU time in 64ths of a second
    check_range("--cap", flags.cap, 0.01, 3600)

    known = {name: (row,) for name, row in ROWS.items()} | GROUPS
    names = flags.rows or (tuple(GROUPS) if flags.peers else ("speeds",))
    for name in names:
        if name.lower() not in known:
            raise unknown_name("row", name, known)
    rows = {row.name: row for name in names for row in known[name.lower()]}.values()
    if flags.list:
        results.print(*(f"{row.name:17}{row.what}" for row in rows), sep="\n")
        return

    announce_compiling()
    effort, found = Effort(flags.repeats, flags.seconds, flags.cap), []
    try:
        for number, row in enumerate(rows, 1):
            messages.print(f"{number}/{len(rows)} {row.name}: {row.what}")  # a spinner would be timed too
            found.append(measure(row, effort, flags.peers))
    finally:  # Ctrl-C keeps the finished rows
        if flags.json:
            print(json.dumps([result.as_dict() for result in found], indent=1))
        elif found:
            report.show(found)
