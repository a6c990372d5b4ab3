"""The table that `eval` prints."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rich.markup import escape
from rich.table import Table

from tankq.core.console import messages, results

# Each heading with its cell. A column is shown if the rows have its keys.
COLUMNS = {
    "opponent": "{opponent}",
    "env": "{env}",
    "episodes": "{episodes}",
    "mean return": "{mean_return:.1f} ± {return_margin:.1f}",
    "random return": "{random_return:.1f}",
    "won": "{wins}",
    "lost": "{losses}",
    "drawn": "{draws}",
    "win rate": "{win_rate:.1%}",
    "95% interval": "{win_rate_low:.1%}-{win_rate_high:.1%}",
    "score": "{score_share:.1%}",
    "random": "{random_win_rate:.1%}",
    "best fixed": "{best_fixed_win_rate:.1%} #{best_fixed_action:<2}",
    "skipped turns": "{skipped_turns}",
}


def with_progress(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    with messages.status("Playing") as status:
        for row in rows:
            status.update(f"Playing: done with {escape(str(row.get('opponent', '')))}")
            yield row


def show(rows: list[dict[str, Any]]) -> None:
    shown = {heading: cell for heading, cell in COLUMNS.items() if re.findall(r"{(\w+)", cell)[0] in rows[0]}
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for place, heading in enumerate(shown):
        table.add_column(heading, justify="right" if place else "left", no_wrap=place > 0, overflow="fold")
    for row in rows:
        table.add_row(*(cell.format(**row) for cell in shown.values()))
    results.print(table)
