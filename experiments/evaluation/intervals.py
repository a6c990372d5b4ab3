"""95% intervals."""

import math
import statistics
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Z_95 = 1.959964
_STUDENT_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365}  # by degrees of freedom


def student_t(freedom: int) -> float:
    """The 97.5th percentile of Student's t: from the table, or beyond it from a series in 1 / freedom."""
    z = Z_95
    series = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return _STUDENT_T.get(freedom, series)


def margin_of_mean(values: Sequence[float]) -> float:
    """Half the width of Student's interval, for two values or more."""
    return student_t(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))


def wilson(rate: float, trials: float) -> tuple[float, float]:
    """Wilson's interval for a rate seen in independent trials."""
    spread = Z_95**2 / trials
    margin = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    low, high = ((rate + spread / 2 + side * margin) / (1 + spread) for side in (-1, 1))
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def share_interval(
    parts: NDArray[np.float64], wholes: NDArray[np.float64], battles: NDArray[np.int64]
) -> tuple[float, float]:
    """The interval of sum(parts) / sum(wholes) over rounds, given the number of each round's battle.

    Rounds of one battle are alike, so they count for less than independent ones. This is Wilson's interval
    for as many independent trials as would be equally precise (the method of Korn and Graubard).
    """
    if not wholes.any():
        return 0.0, 1.0
    share = float(parts.sum() / wholes.sum())
    if len(parts) == 1:
        return wilson(share, 1)
    # The variance is estimated over rounds and, if there are several, over battles. The larger one counts.
    errors = (parts - share * wholes) / wholes.sum()
    groupings = [errors, np.bincount(battles, errors)] if battles.any() else [errors]
    variance = max(float(group @ group) * len(group) / (len(group) - 1) for group in groupings)
    trials = share * (1 - share) / variance if variance > 1e-20 else len(errors)
    return wilson(share, trials * (Z_95 / student_t(len(groupings[-1]) - 1)) ** 2)
