"""tankq table"""

from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
lazy from tankq.core.archive import replace_files
lazy from tankq.core.console import results
lazy from tankq.experiments.course.tables import load_table, table_csv

HEADER_END = ",q,visits"


@dataclass(frozen=True)
class Flags:
    """Write a lookup table as CSV: each feature's level, the action, Q and the number of visits."""

    run: tyro.conf.Positional[Path]
    """A run made by `tankq train --preset table`."""
    out: Path | None = None
    """The .csv file. By default, table.csv in the run's folder."""
    min_visits: int = 1
    """Leave out the entries that were updated fewer times than this. 0 writes them all."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "table", arguments)
    check_range("--min-visits", flags.min_visits, 0, 10**12, whole=True)
    file = flags.out or (flags.run if flags.run.is_dir() else flags.run.parent) / "table.csv"
    if file.suffix.lower() != ".csv" or file.is_dir():
        raise TankqError(f"Cannot write a table to {file}: give a file name that ends in .csv.")
    if file.exists() and not _is_replaceable(file):
        raise TankqError(f"{file} exists, and is not a lookup table: choose another file with --out.")

    agent = load_table(str(flags.run))
    text = table_csv(agent, flags.min_visits).encode()
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_files({file: text})
    entries = text.count(b"\n") - 1
    results.print(f"Wrote {entries:,} of the table's {agent.q.table.values.size:,} entries to {file}")


def _is_replaceable(file: Path) -> bool:
    with file.open(encoding="utf-8", errors="replace") as lines:
        header = lines.readline(10_000)
    return not header or header.strip().lower().endswith(HEADER_END)
