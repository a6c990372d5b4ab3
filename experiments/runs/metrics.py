"""What a run measures: a row of metrics now and then, and the outcome of its rounds."""

import csv
import io
import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

# Rates, returns and the TD error are means since the row before; those with `eval_` are of greedy rounds.
COLUMNS = (
    *("step", "episodes", "win_rate", "return", "td_error", "epsilon", "learning_rate"),
    *(
        "eval_win_rate",
        "eval_score_share",
        "eval_return",
        "seconds",
        "probe_q",
        "probe_return",
        "probe_change",
    ),
)
Row: TypeAlias = dict[str, float]


def columns_of(rows: Sequence[Row]) -> dict[str, list[float]]:
    """The usual columns and any others, such as eval_score_share/surfer, with NaN where a row has none."""
    names = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    return {name: [row.get(name, math.nan) for row in rows] for name in names}


def metrics_csv(rows: Sequence[Row]) -> bytes:
    columns, text = columns_of(rows), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))
    return text.getvalue().encode(errors="replace")


def _cell(value: float) -> str:
    return "" if math.isnan(value) else str(value) if isinstance(value, int) else f"{value:.6g}"


class RoundLog:
    """Running totals after every round up to the 10,000th, then after every 10th up to 100,000, and so on.

    The last entry is always the latest round. The wins in any stretch are the difference of two totals.
    """

    def __init__(self, entries: NDArray[np.float64] | None = None) -> None:
        self.entries: list[list[float]] = [[0, 0, 0, 0]] if entries is None else entries.tolist()

    def add(self, step: int, total_reward: float, outcome: int) -> None:
        rounds, _, wins, returns = self.entries[-1]
        if len(self.entries) > 1 and rounds % 10 ** max(len(str(int(rounds))) - 4, 0):
            self.entries.pop()
        self.entries.append([rounds + 1, step, wins + (outcome > 0), returns + total_reward])

    def recent(self, entries: int = 100) -> tuple[float, float]:
        """The win rate and the mean return of the latest rounds, or NaN before the first."""
        rounds, _, wins, returns = np.subtract(self.entries[-1], self.entries[-entries - 1 :][0]).tolist()
        return wins / (rounds or math.nan), returns / (rounds or math.nan)

    def to_array(self) -> NDArray[np.float64]:
        return np.array(self.entries, float, order="F")  # like numbers side by side compress better

    @property
    def rounds(self) -> NDArray[np.float64]:
        return self.to_array()[:, 0]

    @property
    def steps(self) -> NDArray[np.float64]:
        return self.to_array()[:, 1]

    @property
    def wins(self) -> NDArray[np.float64]:
        return self.to_array()[:, 2]

    @property
    def returns(self) -> NDArray[np.float64]:
        return self.to_array()[:, 3]
