"""Shares with their 95% intervals, and the mean of several."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tankq.experiments.evaluation.intervals import student_t
from tankq.experiments.evaluation.tally import Tally


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    freedom: int  # the degrees of freedom behind the interval

    def complement(self) -> Estimate:
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low, self.freedom)

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def estimates(tally: Tally) -> dict[str, Estimate]:
    battles = tally.played[-1].battle + 1
    freedom = battles - 1 if battles > 1 else max(tally.rounds - 1, 1)
    return {
        "score_share": Estimate(tally.score_share, *tally.score_interval, freedom),
        "win_rate": Estimate(tally.win_rate, *tally.win_interval, freedom),
    }


def mean_estimate(parts: Sequence[Estimate], weights: Sequence[float] = ()) -> Estimate:
    """The weighted mean of independent estimates.

    Intervals are lopsided, so the variances below and above are added up separately. The degrees of freedom
    are Satterthwaite's.
    """
    total = math.fsum(weights) or len(parts)
    shares = [weight / total for weight in weights or [1] * len(parts)]
    value = math.fsum(share * part.value for share, part in zip(shares, parts, strict=True))
    below, above, squares = 0.0, 0.0, 0.0
    for share, part in zip(shares, parts, strict=True):
        scale = share / student_t(part.freedom)
        own_below, own_above = (scale * (part.value - part.low)) ** 2, (scale * (part.high - part.value)) ** 2
        below += own_below
        above += own_above
        squares += (own_below + own_above) ** 2 / part.freedom
    freedom = max(round((below + above) ** 2 / squares), 1) if squares else 1
    down, up = (student_t(freedom) * math.sqrt(variance) for variance in (below, above))
    return Estimate(value, max(value - down, 0.0), min(value + up, 1.0), freedom)
