"""Wins, losses and score over a number of battles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.experiments.evaluation.intervals import share_interval

type Results = Sequence[Mapping[str, Any]]  # with `outcome`, `score`, `enemy_score`, perhaps `return`


class Round(NamedTuple):
    battle: int
    outcome: int  # 1, 0 or −1
    score: float
    enemy_score: float
    total_reward: float


@dataclass(frozen=True)
class Tally:
    """The rounds played against one opponent. A `varied` one is another robot in each battle."""

    played: tuple[Round, ...]
    varied: bool = False

    @classmethod
    def of(cls, results: Results, varied: bool = False) -> Tally:
        """From rounds that were played in battles of 35."""
        starts = range(0, len(results), ROUNDS_PER_BATTLE)
        return cls.of_battles((results[start : start + ROUNDS_PER_BATTLE] for start in starts), varied)

    @classmethod
    def of_battles(cls, battles: Iterable[Results], varied: bool = False) -> Tally:
        played = (
            Round(number, result["outcome"], result["score"], result["enemy_score"], result.get("return", 0))
            for number, results in enumerate(filter(None, battles))
            for result in results
        )
        return cls(tuple(played), varied)

    @property
    def rounds(self) -> int:
        return len(self.played)

    @property
    def wins(self) -> int:
        return sum(each.outcome > 0 for each in self.played)

    @property
    def losses(self) -> int:
        return sum(each.outcome < 0 for each in self.played)

    @property
    def draws(self) -> int:
        return self.rounds - self.wins - self.losses

    @property
    def score(self) -> float:
        return sum(each.score for each in self.played)

    @property
    def enemy_score(self) -> float:
        return sum(each.enemy_score for each in self.played)

    @property
    def win_rate(self) -> float:
        return self.wins / self.rounds

    @property
    def score_share(self) -> float:
        total = self.score + self.enemy_score
        return self.score / total if total else 0.5

    @property
    def mean_return(self) -> float:
        return sum(each.total_reward for each in self.played) / self.rounds

    @property
    def win_interval(self) -> tuple[float, float]:
        return self._interval([(each.outcome > 0, 1) for each in self.played])

    @property
    def score_interval(self) -> tuple[float, float]:
        return self._interval([(each.score, each.score + each.enemy_score) for each in self.played])

    def _interval(self, shares: list[tuple[float, float]]) -> tuple[float, float]:
        battles = np.array([each.battle for each in self.played])
        if self.varied and not battles.any():  # one battle has met only one of its many robots
            return 0.0, 1.0
        parts, wholes = np.array(shares, float).T
        return share_interval(parts, wholes, battles)

    def means(self) -> dict[str, float]:
        return {"score_share": self.score_share, "win_rate": self.win_rate, "return": self.mean_return}

    def as_dict(self) -> dict[str, Any]:
        row: dict[str, Any] = {name: getattr(self, name) for name in ("rounds", "wins", "losses", "draws")}
        for name, (low, high) in (("win_rate", self.win_interval), ("score_share", self.score_interval)):
            row |= {name: getattr(self, name), f"{name}_low": low, f"{name}_high": high}
        return row
