"""Waves, and profiles across them.

A place on a wave is a guess factor: the sine of its angle from the target's first position, as a share of the
largest that a tank can reach. 1 is as far as the target can get by carrying on, and −1 as far the other way.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel, vector_kernel
from tankq.core.state import Array, Record
from tankq.env.geometry import clamp, length
from tankq.env.robot.duel.traits import TRAIT_COUNT
from tankq.env.robot.senses.state import Motion
from tankq.env.rules import HALF_TANK, MAX_SPEED, bullet_speed

BINS = 96
SPAN = 1.2  # the guess factor at either end of a profile
BINS_PER_FACTOR = BINS / (2 * SPAN)
single = np.float32


class Wave(Record):
    """The circle on which a bullet must lie, and the situation in which it set out."""

    x: float
    y: float
    time: int
    power: float
    speed: float
    east: float  # the unit vector towards guess factor 0
    north: float
    escape: float  # the sine of the angle to guess factor 1, clockwise
    half_width: float  # of the target as it was then, in guess factors
    ahead: float  # the guess factors, each way, that its speed and the walls let the target reach
    behind: float
    met: bool  # it has reached the target's centre
    traits: Annotated[NDArray[np.int8], TRAIT_COUNT]


@kernel
def launch(wave: Wave, x: float, y: float, time: int, power: float, target: Motion) -> None:
    wave.x, wave.y, wave.time, wave.power, wave.speed = x, y, time, power, bullet_speed(power)
    distance = max(length(target.x - x, target.y - y), 1.0)
    wave.east, wave.north = (target.x - x) / distance, (target.y - y) / distance
    wave.escape = target.direction * MAX_SPEED / wave.speed
    wave.half_width = 1.3 * HALF_TANK / (distance * abs(wave.escape))
    wave.met = False


@kernel
def factor_along(wave: Wave, dx: float, dy: float) -> float:
    """The guess factor in the direction of a unit vector."""
    sine = dx * wave.north - dy * wave.east
    return (sine if dx * wave.east + dy * wave.north > 0 else math.copysign(1.0, sine)) / wave.escape


@kernel
def factor_at(wave: Wave, x: float, y: float) -> float:
    scale = 1 / max(length(x - wave.x, y - wave.y), 1.0)
    return factor_along(wave, scale * (x - wave.x), scale * (y - wave.y))


@kernel
def direction_of(wave: Wave, factor: float) -> tuple[float, float]:
    sine = clamp(factor * wave.escape, -1.0, 1.0)
    cosine = math.sqrt(1 - sine * sine)
    return cosine * wave.east + sine * wave.north, cosine * wave.north - sine * wave.east


@kernel
def arrival(wave: Wave, x: float, y: float) -> float:
    """When the wave passes a place. Bullets fly before tanks move, which is worth half a tick."""
    return wave.time + length(x - wave.x, y - wave.y) / wave.speed - 0.5


@kernel
def exposure(wave: Wave, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The guess factors that hit a tank which is at (x, y) as the wave passes, and moves (dx, dy) a tick.

    That is the width of its box as seen along the bullet's velocity relative to it.
    """
    scale = 1 / max(length(x - wave.x, y - wave.y), HALF_TANK)
    east, north = scale * (x - wave.x), scale * (y - wave.y)
    closing_x, closing_y = wave.speed * east - dx, wave.speed * north - dy
    half_side = HALF_TANK * (abs(closing_x) + abs(closing_y)) / (closing_x * east + closing_y * north)
    half_width = half_side * scale * max(east * wave.east + north * wave.north, 0.5) / abs(wave.escape)
    centre = factor_along(wave, east, north)
    return centre - half_width, centre + half_width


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
