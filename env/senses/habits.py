"""Tables of guess factors by situation: where a tank was found, or where its bullets went.

Each segmentation splits situations by a few traits. Coarse ones learn quickly and fine ones sharply, so a
profile blends them all.
"""

import numpy as np

from tankq.core.jit import kernel, vector_kernel
from tankq.core.state import Array, Record, record
from tankq.env.geometry import clamp

BINS = 47
MIDDLE_BIN = BINS // 2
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

# A row is a rolling mean over its last `depth` entries. `trust` weighs the segmentations.
HABITS = record(
    shares=(np.float32, (ROWS, BINS)),
    counts=(float, ROWS),
    trust=(float, SEGMENTATION_COUNT),
    depth=float,
)


@vector_kernel
def blend_bump(profile: Array, keep: float, add: float, factor: float, half_width: float) -> None:
    """profile ← keep · profile + add · a bump of height 1, as wide as a tank, at a guess factor."""
    centre = (clamp(factor, -1.0, 1.0) + 1) * MIDDLE_BIN
    steepness = 1 / (BUMP_WIDTH * half_width * MIDDLE_BIN)
    for index in range(BINS):
        spread = 1 + ((index - centre) * steepness) ** 2
        profile[index] = keep * profile[index] + add / (spread * spread)


@kernel
def remember(habits: Record, wave: Record, factor: float) -> None:
    for index in range(SEGMENTATION_COUNT):
        if habits.trust[index] > 0:
            row = wave.rows[index]
            habits.counts[row] = min(habits.counts[row] + 1.0, habits.depth)
            share = 1 / habits.counts[row]
            blend_bump(habits.shares[row], 1 - share, share, factor, wave.half_width)


@vector_kernel
def recall(habits: Record, wave: Record, profile: Array) -> None:
    """For each guess factor, the share of past entries in situations like the wave's that lay there."""
    total = 0.5  # so that a few entries make a faint profile
    for place in range(BINS):
        profile[place] = 0
    for index in range(SEGMENTATION_COUNT):
        row = wave.rows[index]
        count = habits.counts[row]
        weight = habits.trust[index] * count / (count + 3)
        if weight > 0:
            total += weight
            share, shares = weight / total, habits.shares[row]
            for place in range(BINS):
                profile[place] = (1 - share) * profile[place] + share * shares[place]


@kernel
def peak(profile: Array) -> float:
    best, highest = MIDDLE_BIN, profile[MIDDLE_BIN]
    for index in range(BINS):
        if profile[index] > highest:
            best, highest = index, profile[index]
    return best / MIDDLE_BIN - 1


@kernel
def height(profile: Array, factor: float) -> float:
    place = (clamp(factor, -1.0, 1.0) + 1) * MIDDLE_BIN
    left = min(int(place), BINS - 2)
    return float(profile[left] * (left + 1 - place) + profile[left + 1] * (place - left))


@kernel
def peakedness(profile: Array, factor: float) -> float:
    """1 at the profile's peak, and falling quickly away from it."""
    return (height(profile, factor) / (height(profile, peak(profile)) + FAINT)) ** 2


@vector_kernel
def add_peaks(total: Array, profile: Array, weight: float) -> None:
    """Add where a gun that aims at the profile's peak, as well as it can tell, would fire."""
    scale = 1 / (height(profile, peak(profile)) + FAINT)
    for index in range(BINS):
        total[index] += weight * (scale * profile[index]) ** 4
