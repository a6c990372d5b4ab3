"""k nearest neighbours: find the past waves most like a new one, and see which guess factors came of them."""

import math
from typing import Annotated

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from tankq.core.jit import kernel, vector_kernel
from tankq.core.state import Array, Record
from tankq.env.robot.duel.attributes import ATTRIBUTE_COUNT
from tankq.env.robot.duel.bins import Bins, add_point
from tankq.env.robot.duel.waves import Wave

CAPACITY = 8192  # a power of two
NEIGHBOURS = 64
DISTANCE_OFFSET = 10  # added to each distance, so that an exact match does not outweigh all the rest


class WaveLog(Record):
    """The last CAPACITY waves, in a ring: each one's attributes, and the guess factor that came of it."""

    count: int
    attributes: Annotated[NDArray[np.int8], ATTRIBUTE_COUNT, CAPACITY]
    factors: Annotated[NDArray[float32], CAPACITY]
    reach_shares: Annotated[NDArray[float32], CAPACITY]  # each factor as a share of the target's reach


class SearchSettings(Record):
    weights: Annotated[NDArray[float32], ATTRIBUTE_COUNT]  # in the Manhattan distance between two waves
    decay: float  # this times the square root of a wave's age is added to its distance
    sharpness: int  # a neighbour's weight is its inverse distance, squared this many times
    by_reach: bool  # use the neighbours' `reach_shares`, which allow for walls, and not their `factors`


class Search(Record):
    """Working space."""

    distances: Annotated[NDArray[float32], CAPACITY]
    neighbours: Annotated[NDArray[np.int32], NEIGHBOURS]  # their slots in the log
    neighbour_distances: Annotated[NDArray[float32], NEIGHBOURS]


@kernel
def log_wave(log: WaveLog, wave: Wave, factor: float) -> None:
    slot = log.count % CAPACITY
    log.count += 1
    for attribute in range(ATTRIBUTE_COUNT):
        log.attributes[attribute, slot] = wave.attributes[attribute]
    log.factors[slot] = factor
    log.reach_shares[slot] = factor / (wave.reach_ahead if factor > 0 else wave.reach_behind)


@kernel
def add_neighbours(bins: Bins, log: WaveLog, settings: SearchSettings, wave: Wave, search: Search) -> None:
    """Add the guess factors of a wave's nearest neighbours to the bins. The nearest has a weight of 1."""
    size = min(log.count, CAPACITY)
    _start_with_ages(search.distances, size, log.count % CAPACITY, settings.decay)
    for attribute in range(ATTRIBUTE_COUNT):
        if settings.weights[attribute] > 0:
            value = float(wave.attributes[attribute])
            _add_differences(
                search.distances, size, log.attributes[attribute], value, settings.weights[attribute]
            )
    least = _find_neighbours(search, size)
    for index in range(min(size, NEIGHBOURS)):
        weight = (least + DISTANCE_OFFSET) / (search.neighbour_distances[index] + DISTANCE_OFFSET)
        for _ in range(settings.sharpness):
            weight *= weight
        slot = search.neighbours[index]
        share = log.reach_shares[slot]
        scaled = share * (wave.reach_ahead if share > 0 else wave.reach_behind)
        add_point(bins, scaled if settings.by_reach else log.factors[slot], weight)


@vector_kernel
def _start_with_ages(distances: Array, size: int, next_slot: int, decay: float) -> None:
    for slot in range(size):
        age = float32(np.int32(next_slot - 1 - slot) & np.int32(CAPACITY - 1))
        distances[slot] = float32(decay) * np.sqrt(age)


@vector_kernel
def _add_differences(distances: Array, size: int, values: Array, value: float, weight: float) -> None:
    for slot in range(size):
        distances[slot] += float32(weight) * abs(float32(values[slot]) - float32(value))


@vector_kernel
def _find_neighbours(search: Search, size: int) -> float:
    """Deal the waves into NEIGHBOURS piles, and take the nearest of each. Returns the least distance of all.

    That needs no sorting and no kd-tree, and predicts as well as the exact nearest neighbours do.
    """
    distances, neighbours = search.neighbour_distances, search.neighbours
    for pile in range(NEIGHBOURS):
        distances[pile] = math.inf
    for first in range(0, size, NEIGHBOURS):
        dealt = search.distances[first:]
        for pile in range(min(NEIGHBOURS, size - first)):
            nearer = dealt[pile] < distances[pile]
            neighbours[pile] = np.int32(first + pile) if nearer else neighbours[pile]
            distances[pile] = dealt[pile] if nearer else distances[pile]
    least = distances[0]
    for pile in range(NEIGHBOURS):
        least = min(least, distances[pile])
    return float(least)
