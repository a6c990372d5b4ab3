"""What an agent tells of its learning."""

import copy
import math
from typing import Any, NamedTuple

from tankq.agent.learning import Learner, Tally, scheduled
from tankq.core.state import Array, new

ROW_GAP = 500  # a history's rows are this many steps apart,
ROW_GROWTH = 0.02  # or this share of the steps so far


class Statistics(NamedTuple):
    """Of a stretch of training, exploration included. A mean of nothing is NaN."""

    steps: int
    episodes: int
    td_error: float  # its mean size
    mean_return: float
    win_rate: float

    @classmethod
    def between(cls, start: Tally, end: Tally, is_battle: bool) -> Statistics:
        steps, episodes = int(end.steps - start.steps), int(end.episodes - start.episodes)
        return cls(
            steps,
            episodes,
            float(end.td_error - start.td_error) / (steps or math.nan),
            float(end.returns - start.returns) / (episodes or math.nan),
            int(end.wins - start.wins) / (episodes or math.nan) if is_battle else math.nan,
        )


class History:
    """Learning curves, as rows with the columns of a run's metrics. Each covers the steps since the last."""

    def __init__(self, is_battle: bool) -> None:
        self.is_battle = is_battle
        self.seconds = 0.0
        self._rows: list[dict[str, float]] = []
        self._step, self._tally = 0, new(Tally)

    @property
    def next_step(self) -> int:
        return self._step + ROW_GAP * max(int(self._step * ROW_GROWTH / ROW_GAP), 1)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tally": None}  # its agent counts afresh from the learner

    def count_from(self, learner: Learner) -> None:
        self._step, self._tally = int(learner.progress.steps), copy.copy(learner.progress.tally)

    def add_row(self, learner: Learner) -> None:
        self._rows.append(self._row(learner))
        self.count_from(learner)

    def rows(self, learner: Learner) -> list[dict[str, float]]:
        """With one for the steps since the last."""
        return self._rows + ([self._row(learner)] if learner.progress.steps > self._step else [])

    def _row(self, learner: Learner) -> dict[str, float]:
        progress = learner.progress
        since = Statistics.between(self._tally, progress.tally, self.is_battle)
        epsilon, rate = map(float, scheduled(learner.params, progress))
        row = {"step": int(progress.steps), "episodes": int(progress.episodes), "seconds": self.seconds}
        row |= {"epsilon": epsilon, "learning_rate": rate, "td_error": since.td_error}
        return row | {"return": since.mean_return, "win_rate": since.win_rate}


class Update(NamedTuple):
    """One step of learning. The values are those of `observation`, by the weights that learn."""

    observation: Array
    action: int
    explored: bool
    reward: float
    target: float
    td_error: float
    q_before: float  # as the update met it: with `normalise`, the step has first measured the scales again
    values_before: Array
    values_after: Array
    next_observation: Array
    ended: bool  # the episode

    @property
    def q_after(self) -> float:
        return float(self.values_after[self.action])
