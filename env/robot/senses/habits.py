"""Tables of guess factors by situation: where a tank was found, or where its bullets went.

Each segmentation splits situations by a few traits. Coarse ones learn quickly and fine ones sharply, so a
profile blends them all.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Array, Record
from tankq.env.geometry import clamp

single = np.float32  # profiles are worked out in single precision, 16 bins at a time where the processor can

MIDDLE_BIN = 23  # guess factor 0. Bin 0 is −1, and the last bin is a spare one just past 1.
BINS = 2 * MIDDLE_BIN + 2
_PLACES = np.arange(BINS, dtype=single)
FAINT = 0.01  # a profile lower than this has no peak to speak of
BUMP_WIDTH = 1.3  # in half-widths of the target

TRAITS = {"speed": 5, "acceleration": 3, "range": 4, "ahead": 4, "behind": 2, "steady": 4, "advancing": 3}
SEGMENTATIONS = (
    (),
    ("speed", "range"),
    ("speed", "acceleration", "ahead"),
    ("speed", "steady", "range"),
    ("speed", "advancing", "ahead", "behind"),
    ("speed", "acceleration", "ahead", "steady"),
)
SEGMENTATION_COUNT = len(SEGMENTATIONS)


def _lay_out_rows() -> tuple[Array, Array]:
    """A situation's row in segmentation k is FIRST_ROWS[k] + STRIDES[k] · its levels of the TRAITS."""
    strides, first_rows = np.zeros((SEGMENTATION_COUNT, len(TRAITS)), int), [0]
    for index, traits in enumerate(SEGMENTATIONS):
        rows = 1
        for trait in traits:
            strides[index, list(TRAITS).index(trait)] = rows
            rows *= TRAITS[trait]
        first_rows.append(first_rows[-1] + rows)
    return strides, np.array(first_rows)


STRIDES, FIRST_ROWS = _lay_out_rows()
ROWS = int(FIRST_ROWS[-1])


class Habits(Record):
    """A row is a rolling mean over its last `depth` entries. `trust` weighs the segmentations."""

    trust: Annotated[NDArray[np.float64], SEGMENTATION_COUNT]
    depth: float
    bump: Annotated[NDArray[np.float32], BINS]  # scratch space
    counts: Annotated[NDArray[np.float64], ROWS]
    shares: Annotated[NDArray[np.float32], ROWS, BINS]


def weigh(habits: Habits, trust: Sequence[float], depth: float) -> None:
    habits.trust[:], habits.depth = trust, depth


@kernel
def add_bump(profile: Array, weight: float, factor: float, half_width: float) -> None:
    """Add a bump of this height, as wide as a tank, at a guess factor."""
    centre = single((clamp(factor, -1.0, 1.0) + 1) * MIDDLE_BIN)
    steepness = single(1 / (BUMP_WIDTH * half_width * MIDDLE_BIN))
    for place in range(BINS):
        offset = (_PLACES[place] - centre) * steepness
        spread = single(1) + offset * offset
        profile[place] += single(weight) / (spread * spread)


@kernel
def remember(habits: Habits, rows: Array, factor: float, half_width: float) -> None:
    bump = habits.bump
    for place in range(BINS):
        bump[place] = 0
    add_bump(bump, 1.0, factor, half_width)
    for index in range(SEGMENTATION_COUNT):
        if habits.trust[index] > 0:
            row = rows[index]
            habits.counts[row] = min(habits.counts[row] + 1.0, habits.depth)
            share, shares = single(1 / habits.counts[row]), habits.shares[row]
            for place in range(BINS):
                shares[place] += share * (bump[place] - shares[place])


@kernel
def recall(habits: Habits, rows: Array, profile: Array) -> None:
    """For each guess factor, the share of past entries in the situation of these `rows` that lay there."""
    total = 0.5  # so that a few entries make a faint profile
    for place in range(BINS):
        profile[place] = 0
    for index in range(SEGMENTATION_COUNT):
        row = rows[index]
        count, shares = habits.counts[row], habits.shares[row]
        weight = habits.trust[index] * count / (count + 3)
        total += weight
        for place in range(BINS):
            profile[place] += single(weight) * shares[place]
    for place in range(BINS):
        profile[place] *= single(1 / total)


@kernel
def peak(profile: Array) -> float:
    best, highest = MIDDLE_BIN, profile[MIDDLE_BIN]
    for place in range(BINS):
        if profile[place] > highest:
            best, highest = place, profile[place]
    return best / MIDDLE_BIN - 1


@kernel
def height(profile: Array, factor: float) -> float:
    place = (clamp(factor, -1.0, 1.0) + 1) * MIDDLE_BIN
    left = int(place)
    return float(profile[left] * (left + 1 - place) + profile[left + 1] * (place - left))


@kernel
def peakedness(profile: Array, factor: float) -> float:
    """1 at the profile's peak, and falling quickly away from it."""
    return (height(profile, factor) / (height(profile, peak(profile)) + FAINT)) ** 2


@kernel
def add_peaks(total: Array, profile: Array, weight: float) -> None:
    """Add where a gun that aims at the profile's peak, as well as it can tell, would fire."""
    scale = single(1 / (height(profile, peak(profile)) + FAINT))
    for place in range(BINS):
        square = (scale * profile[place]) * (scale * profile[place])
        total[place] += single(weight) * square * square
