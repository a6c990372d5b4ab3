"""Wins, losses and score over a number of rounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Z_95 = 1.959964


@dataclass(frozen=True)
class Tally:
    wins: int
    losses: int
    draws: int
    score: float
    enemy_score: float

    @classmethod
    def of(cls, results: Sequence[dict[str, Any]]) -> "Tally":
        """From each round's `outcome` (1, 0 or −1), `score` and `enemy_score`."""
        outcomes = [result["outcome"] for result in results]
        score, enemy_score = (
            math.fsum(result[key] for result in results) for key in ("score", "enemy_score")
        )
        return cls(outcomes.count(1), outcomes.count(-1), outcomes.count(0), score, enemy_score)

    @property
    def rounds(self) -> int:
        return self.wins + self.losses + self.draws

    @property
    def win_rate(self) -> float:
        return self.wins / self.rounds

    @property
    def score_share(self) -> float:
        total = self.score + self.enemy_score
        return self.score / total if total else 0.5

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the win rate."""
        rate, spread = self.win_rate, Z_95**2 / self.rounds
        margin = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
        low, high = ((rate + spread / 2 + side * margin) / (1 + spread) for side in (-1, 1))
        return min(max(low, 0.0), rate), max(min(high, 1.0), rate)

    def as_dict(self) -> dict[str, Any]:
        counts = {"rounds": self.rounds, "wins": self.wins, "losses": self.losses, "draws": self.draws}
        low, high = self.interval
        rates = {"win_rate": self.win_rate, "win_rate_low": low, "win_rate_high": high}
        return counts | rates | {"score_share": self.score_share}
