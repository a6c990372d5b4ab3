"""What an agent tells of its learning."""

import math
from typing import NamedTuple

from tankq.agent.learning import Tally
from tankq.core.state import Array


class Statistics(NamedTuple):
    """Of a stretch of training, exploration included. A mean of nothing is NaN."""

    steps: int
    episodes: int
    td_error: float  # its mean size
    mean_return: float
    win_rate: float

    @classmethod
    def between(cls, start: Tally, end: Tally, is_battle: bool) -> "Statistics":
        steps, episodes = int(end.steps - start.steps), int(end.episodes - start.episodes)
        return cls(
            steps,
            episodes,
            float(end.td_error - start.td_error) / (steps or math.nan),
            float(end.returns - start.returns) / (episodes or math.nan),
            int(end.wins - start.wins) / (episodes or math.nan) if is_battle else math.nan,
        )


class Update(NamedTuple):
    """One step of learning. The values are those of `observation`, by the weights that learn."""

    observation: Array
    action: int
    explored: bool
    reward: float
    target: float
    td_error: float
    values_before: Array
    values_after: Array
    next_observation: Array
    ended: bool  # the episode

    @property
    def q_before(self) -> float:
        return float(self.values_before[self.action])

    @property
    def q_after(self) -> float:
        return float(self.values_after[self.action])
