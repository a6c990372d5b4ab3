"""Past waves, and where those most like the present one ended."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel, vector_kernel
from tankq.core.state import Array, Record
from tankq.env.robot.duel.profiles import add_point, fill, single
from tankq.env.robot.duel.traits import TRAIT_COUNT
from tankq.env.robot.duel.waves import Wave

CAPACITY = 8192
NEIGHBOURS = 64


class Cases(Record):
    """A ring of the last CAPACITY waves: each one's traits, and the guess factor that came of it."""

    count: int
    traits: Annotated[NDArray[np.int8], TRAIT_COUNT, CAPACITY]
    factors: Annotated[NDArray[np.float32], CAPACITY]
    reach_shares: Annotated[NDArray[np.float32], CAPACITY]  # the factor as a share of what was within reach


class Likeness(Record):
    """How a search compares cases."""

    weights: Annotated[NDArray[np.float32], TRAIT_COUNT]
    ageing: float  # the distance added for the root of a case's age
    sharpness: int  # nearness is squared this many times
    by_reach: bool  # carry a case over as a share of what is within reach


class Search(Record):
    """Working space."""

    distances: Annotated[NDArray[np.float32], CAPACITY]
    least: Annotated[NDArray[np.float32], NEIGHBOURS]
    nearest: Annotated[NDArray[np.int32], NEIGHBOURS]


@kernel
def remember(cases: Cases, wave: Wave, factor: float) -> None:
    slot = cases.count % CAPACITY
    cases.count += 1
    for trait in range(TRAIT_COUNT):
        cases.traits[trait, slot] = wave.traits[trait]
    cases.factors[slot] = factor
    cases.reach_shares[slot] = factor / (wave.ahead if factor > 0 else wave.behind)


@kernel
def recall(cases: Cases, likeness: Likeness, wave: Wave, search: Search, profile: Array) -> None:
    """Add the guess factors of the nearest cases to a profile, each by its nearness."""
    size = min(cases.count, CAPACITY)
    _measure_ages(search.distances, size, cases.count % CAPACITY, likeness.ageing)
    for trait in range(TRAIT_COUNT):
        if likeness.weights[trait] > 0:
            value = float(wave.traits[trait])
            _add_differences(search.distances, size, cases.traits[trait], value, likeness.weights[trait])
    closest = _find_neighbours(search, size)
    for neighbour in range(min(size, NEIGHBOURS)):
        nearness = (closest + 10) / (search.least[neighbour] + 10)
        for _ in range(likeness.sharpness):
            nearness *= nearness
        case = search.nearest[neighbour]
        share = cases.reach_shares[case]
        reached = share * (wave.ahead if share > 0 else wave.behind)
        add_point(profile, reached if likeness.by_reach else cases.factors[case], nearness)


@vector_kernel
def _measure_ages(distances: Array, size: int, next_slot: int, ageing: float) -> None:
    for case in range(size):
        age = single(np.int32(next_slot - 1 - case) & np.int32(CAPACITY - 1))
        distances[case] = single(ageing) * np.sqrt(age)


@vector_kernel
def _add_differences(distances: Array, size: int, values: Array, value: float, weight: float) -> None:
    for case in range(size):
        distances[case] += single(weight) * abs(single(values[case]) - single(value))


@vector_kernel
def _find_neighbours(search: Search, size: int) -> float:
    """Deal the cases into NEIGHBOURS piles, and take the nearest of each. Returns the least distance of all.

    That needs no sorting, and estimates as well as the exact nearest do.
    """
    least, nearest = search.least, search.nearest
    fill(least, math.inf)
    for first in range(0, size, NEIGHBOURS):
        dealt = search.distances[first:]
        for pile in range(min(NEIGHBOURS, size - first)):
            nearer = dealt[pile] < least[pile]
            nearest[pile] = np.int32(first + pile) if nearer else nearest[pile]
            least[pile] = dealt[pile] if nearer else least[pile]
    closest = least[0]
    for pile in range(NEIGHBOURS):
        closest = min(closest, least[pile])
    return float(closest)
