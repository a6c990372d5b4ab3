"""The table that `eval` prints."""

import math
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rich.markup import escape

from tankq.core.console import messages, results
from tankq.experiments.runs.csv_files import print_rows

# Each heading with the format of its cells. A table has only the columns that its rows can fill.
CELLS = {
    "opponent": "{opponent}",
    "env": "{env}",
    "episodes": "{episodes}",
    "mean return": "{mean_return}",
    "95% margin": "±{return_margin}",
    "random return": "{random_return}",
    "score": "{score_share:.1%}",
    "95%": "{score_share_low:.0%}-{score_share_high:.0%}",
    "random": "{random_score_share:.0%}",
    "best fixed": "{best_fixed_score_share:.0%} #{best_fixed_action:<3}",
    "wins": "{win_rate:.1%}",
    " 95%": "{win_rate_low:.0%}-{win_rate_high:.0%}",
    "won-lost-drawn": "{wins}-{losses}-{draws}",
    "dealt-taken": "{dealt:.0f}-{taken:.0f}",
    "would skip": "{skipped_turns}-{enemy_skipped_turns}",
}
RETURNS = ("mean_return", "return_margin", "random_return")


def with_progress(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    with messages.status("Playing") as status:
        for row in rows:
            status.update(f"Playing: done with {escape(str(row.get('opponent', '')))}")
            yield row


def format_number(value: float) -> str:
    """With at least three significant digits, and every digit before the point."""
    decimals = max(2 - math.floor(math.log10(abs(value))), 1) if value and math.isfinite(value) else 1
    return f"{value:,.{decimals}f}" if decimals < 10 else f"{value:.3g}"


def show(rows: list[dict[str, Any]]) -> None:
    texts: list[dict[str, str | None]] = [
        {name: format_number(row[name]) for name in RETURNS if row.get(name) is not None} for row in rows
    ]
    for row, text in zip(rows, texts, strict=True):
        if ".jar" in row.get("opponent", ""):  # a whole path would crowd out the figures
            text["opponent"] = Path(row["opponent"]).name.removesuffix(".jar")
        if "dealt" in row:  # Robocode's columns take the room of the win rate's interval
            text["win_rate_low"] = None
    print_rows([row | text for row, text in zip(rows, texts, strict=True)], CELLS)
    if rows[0].get("unfinished"):
        results.print("An episode did not end and was cut short, so its return is only what it had by then.")
    if len(rows) > 1:
        results.print(_means(rows))


def _means(rows: list[dict[str, Any]]) -> str:
    def mean(name: str) -> float:
        return statistics.fmean(row[name] for row in rows)

    line = f"Mean score share: {mean('score_share'):.1%}"
    if all("best_fixed_score_share" in row for row in rows):
        line += f" (random {mean('random_score_share'):.1%}, best fixed {mean('best_fixed_score_share'):.1%})"
    return line
