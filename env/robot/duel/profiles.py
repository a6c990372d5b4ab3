"""Profiles: a number for each of BINS guess factors across a wave."""

import math

import numpy as np

from tankq.core.jit import kernel, vector_kernel
from tankq.core.state import Array
from tankq.env.geometry import clamp

BINS = 96
SPAN = 1.2  # the guess factor at either end of a profile
BINS_PER_FACTOR = BINS / (2 * SPAN)
single = np.float32


@kernel
def bin_place(factor: float) -> float:
    """Where a guess factor is along a profile: bin n runs from n to n + 1."""
    return clamp((factor + SPAN) * BINS_PER_FACTOR, 0.0, BINS - 1e-6)


@kernel
def bin_factor(place: int) -> float:
    return (place + 0.5) / BINS_PER_FACTOR - SPAN


@kernel
def add_point(profile: Array, factor: float, weight: float) -> None:
    """Share a weight between the two bins nearest a guess factor."""
    place = clamp(bin_place(factor) - 0.5, 0.0, BINS - 1.001)
    left = int(place)
    profile[left] += weight * (left + 1 - place)
    profile[left + 1] += weight * (place - left)


@kernel
def add_span(profile: Array, low: float, high: float, weight: float) -> None:
    """Add a weight to each bin, as far as it lies between two guess factors."""
    start, end = bin_place(low), bin_place(high)
    for place in range(int(start), int(end) + 1):
        profile[place] += weight * (min(end, place + 1.0) - max(start, float(place)))


@vector_kernel
def blur(profile: Array, width: float) -> None:
    """Spread each bin exponentially, over about this width in guess factors."""
    keep = single(math.exp(-1 / (width * BINS_PER_FACTOR)))
    carried = single(0)
    for place in range(BINS):
        carried = keep * carried + profile[place]
        profile[place] = carried
    carried = single(0)
    for place in range(BINS - 1, -1, -1):
        carried = keep * carried + profile[place]
        profile[place] = carried


@vector_kernel
def fill(profile: Array, value: float) -> None:
    for place in range(len(profile)):
        profile[place] = value


@vector_kernel
def rescale(profile: Array, total: float) -> None:
    """Make a profile sum to this total, unless it is empty."""
    found = single(1e-20)
    for place in range(BINS):
        found += profile[place]
    scale = single(total) / found
    for place in range(BINS):
        profile[place] *= scale


@kernel
def share_between(below: Array, low: float, high: float) -> float:
    """From a profile's running sums: its part between two guess factors."""
    return _share_below(below, bin_place(high)) - _share_below(below, bin_place(low))


@kernel
def _share_below(below: Array, place: float) -> float:
    left = int(place)
    return float(below[left] + (place - left) * (below[left + 1] - below[left]))


@vector_kernel
def take_roots(profile: Array) -> None:
    for place in range(BINS):
        profile[place] = np.sqrt(profile[place])


@vector_kernel
def stress_peak(profile: Array) -> None:
    scale = single(1 / peak_height(profile))
    for place in range(BINS):
        share = scale * profile[place]
        profile[place] = single(2) * share * share


@vector_kernel
def peak_height(profile: Array) -> float:
    highest = profile[0]
    for place in range(BINS):
        highest = max(highest, profile[place])
    return float(highest)


@vector_kernel
def add_scaled(total: Array, profile: Array, weight: float) -> None:
    for place in range(BINS):
        total[place] += single(weight) * profile[place]


@vector_kernel
def product(first: Array, second: Array) -> float:
    total = single(0)
    for place in range(BINS):
        total += first[place] * second[place]
    return float(total)
