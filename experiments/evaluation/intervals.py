"""The 95% interval of a mean of a few trials."""

import math
import statistics
from collections.abc import Sequence

from tankq.experiments.evaluation.tally import Z_95

_STUDENT_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365}  # by degrees of freedom


def margin_of_mean(values: Sequence[float]) -> float:
    """Half the width of Student's interval, for two values or more."""
    freedom, z = len(values) - 1, Z_95
    series = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return _STUDENT_T.get(freedom, series) * statistics.stdev(values) / math.sqrt(len(values))
