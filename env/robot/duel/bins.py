"""Guess-factor bins: an array of numbers across a wave, such as the chance that its bullet is in each bin."""

import math
from typing import Annotated

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from tankq.core.jit import kernel, vector_kernel
from tankq.core.state import Array, Record
from tankq.env.geometry import clamp

BINS = 96
MAX_FACTOR = 1.2  # the bins run from minus this guess factor to plus it
BINS_PER_FACTOR = BINS / (2 * MAX_FACTOR)

Bins = Annotated[NDArray[float32], BINS]


class Row(Record):
    """For tables of bins. A row of a 2-D array is another type to numba, which would compile all twice."""

    bins: Bins


@kernel
def bin_position(factor: float) -> float:
    """Where a guess factor lies along the bins: bin n runs from n to n + 1."""
    return clamp((factor + MAX_FACTOR) * BINS_PER_FACTOR, 0.0, BINS - 1e-6)


@kernel
def bin_factor(index: int) -> float:
    """The guess factor in the middle of a bin."""
    return (index + 0.5) / BINS_PER_FACTOR - MAX_FACTOR


@kernel
def add_point(bins: Bins, factor: float, weight: float) -> None:
    """Share a weight between the two bins nearest a guess factor."""
    position = clamp(bin_position(factor) - 0.5, 0.0, BINS - 1.001)
    left = int(position)
    bins[left] += weight * (left + 1 - position)
    bins[left + 1] += weight * (position - left)


@kernel
def add_range(bins: Bins, low: float, high: float, weight: float) -> None:
    """Add a weight to each bin between two guess factors, and a part of it to the two at the ends."""
    start, end = bin_position(low), bin_position(high)
    for index in range(int(start), int(end) + 1):
        bins[index] += weight * (min(end, index + 1.0) - max(start, float(index)))


@kernel
def sum_between(cumulative: Array, low: float, high: float) -> float:
    """The sum of the bins between two guess factors, given their cumulative sums."""
    return _sum_below(cumulative, bin_position(high)) - _sum_below(cumulative, bin_position(low))


@kernel
def _sum_below(cumulative: Array, position: float) -> float:
    left = int(position)
    return float(cumulative[left] + (position - left) * (cumulative[left + 1] - cumulative[left]))


@vector_kernel
def smooth(bins: Bins, width: float) -> None:
    """Bin smoothing: spread each bin exponentially to both sides, over about this width in guess factors."""
    keep = float32(math.exp(-1 / (width * BINS_PER_FACTOR)))
    carried = float32(0)
    for index in range(BINS):
        carried = keep * carried + bins[index]
        bins[index] = carried
    carried = float32(0)
    for index in range(BINS - 1, -1, -1):
        carried = keep * carried + bins[index]
        bins[index] = carried


@vector_kernel
def fill(bins: Bins, value: float) -> None:
    for index in range(BINS):
        bins[index] = value


@vector_kernel
def normalise(bins: Bins, total: float) -> None:
    """Make the bins sum to this total, unless they are empty."""
    found = float32(1e-20)
    for index in range(BINS):
        found += bins[index]
    scale = float32(total) / found
    for index in range(BINS):
        bins[index] *= scale


@vector_kernel
def take_roots(bins: Bins) -> None:
    for index in range(BINS):
        bins[index] = np.sqrt(bins[index])


@vector_kernel
def sharpen(bins: Bins) -> None:
    """Square the bins, and scale them so that the highest is 2."""
    scale = float32(1 / highest_bin(bins))
    for index in range(BINS):
        share = scale * bins[index]
        bins[index] = float32(2) * share * share


@vector_kernel
def highest_bin(bins: Bins) -> float:
    highest = bins[0]
    for index in range(BINS):
        highest = max(highest, bins[index])
    return float(highest)


@vector_kernel
def add_scaled(total: Bins, bins: Bins, weight: float) -> None:
    for index in range(BINS):
        total[index] += float32(weight) * bins[index]


@vector_kernel
def dot(first: Bins, second: Bins) -> float:
    total = float32(0)
    for index in range(BINS):
        total += first[index] * second[index]
    return float(total)
