"""What a run measures: a row of metrics now and then, and the outcome of its rounds."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tankq.experiments.runs.csv_files import rows_csv

# Rates, returns and the TD error are means since the row before; those with `eval_` are of greedy rounds.
COLUMNS = (
    *("step", "episodes", "win_rate", "return", "td_error", "epsilon", "learning_rate"),
    *("eval_win_rate", "eval_score_share", "eval_return", "seconds"),
    *("probe_q", "probe_return", "probe_change"),
)
LOG_DIGITS = 4  # the log of rounds keeps those whose number has at most this many significant digits
type Row = dict[str, float]


def columns_of(rows: Sequence[Row]) -> dict[str, list[float]]:
    """The usual columns and any others, such as eval_score_share/surfer, with NaN where a row has none."""
    names = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    return {name: [row.get(name, math.nan) for row in rows] for name in names}


def metrics_csv(rows: Sequence[Row]) -> bytes:
    known = ({name: value for name, value in row.items() if not math.isnan(value)} for row in rows)
    return rows_csv([dict.fromkeys(COLUMNS) | row for row in known])


class RoundLog:
    """Running totals after every round up to the 10,000th, then after every 10th up to 100,000, and so on.

    An entry is the rounds, steps, wins and summed returns so far, and the last is always the latest round.
    The wins in any stretch are the difference of two totals.
    """

    def __init__(self, entries: NDArray[np.float64] | None = None) -> None:
        self.entries: list[list[float]] = [[0, 0, 0, 0]] if entries is None else entries.tolist()

    def add(self, step: int, total_reward: float, outcome: int) -> None:
        rounds, _, wins, returns = self.entries[-1]
        spacing = 10 ** max(len(str(int(rounds))) - LOG_DIGITS, 0)
        if len(self.entries) > 1 and rounds % spacing:
            self.entries.pop()
        self.entries.append([rounds + 1, step, wins + (outcome > 0), returns + total_reward])

    def recent(self, entries: int = 100) -> tuple[float, float]:
        """The win rate and the mean return of the latest rounds, or NaN before the first."""
        rounds, _, wins, returns = np.subtract(self.entries[-1], self.entries[-entries - 1 :][0]).tolist()
        return wins / (rounds or math.nan), returns / (rounds or math.nan)

    def to_array(self) -> NDArray[np.float64]:
        return np.array(self.entries, float, order="F")  # column by column, it compresses better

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
