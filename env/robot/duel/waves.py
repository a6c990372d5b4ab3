"""Waves and guess factors.

A wave is the circle, growing from where a shot was fired, on which its bullet must lie. A guess factor is a
place on it: 0 is head-on, 1 is as far as the target can get by carrying on, and −1 is as far the other way.
Here it is a ratio of the sines of those angles, which needs no trigonometry.
"""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.geometry import clamp, length
from tankq.env.robot.duel.attributes import ATTRIBUTE_COUNT
from tankq.env.robot.duel.bins import BINS, Bins, Row
from tankq.env.rules import HALF_TANK

MAX_VIRTUAL_GUNS = 14
NEVER = 10**9  # as a time


class Wave(Record):
    """A wave, and the situation in which it was fired. One with no bullet is a virtual wave."""

    x: float
    y: float
    time: int
    power: float
    speed: float
    east: float  # (east, north) is the unit vector towards guess factor 0
    north: float
    max_escape: float  # the sine of the maximum escape angle, negative if the target was going anticlockwise
    half_width: float  # of the target at that time, in guess factors
    reach_ahead: float  # the size of the furthest guess factor that its speed and the walls let it reach
    reach_behind: float
    broken: bool  # it has passed the target's centre
    attributes: Annotated[NDArray[np.int8], ATTRIBUTE_COUNT]


class Shot(Record):
    """A wave with a bullet."""

    wave: Wave
    flying: bool
    end_time: int  # the tick in which our own bullet was seen to end, or NEVER
    east: float  # (east, north) is the direction of our own bullet
    north: float
    linear: float  # the guess factor of linear targeting
    circular: float
    low: float  # from `low` to `high` are the guess factors that the target covered when the wave broke
    high: float
    hit_chance: float  # as last estimated
    raw_hit_chance: float  # of our own bullet, before it was calibrated by our hit rate
    votes: Annotated[Sequence[Row], MAX_VIRTUAL_GUNS]  # of each virtual gun
    probabilities: Bins  # of where the enemy will be on our wave, or of where the bullet is on its wave
    shadow: Bins  # the chance that one of our bullets would shoot down a bullet there
    cumulative: Annotated[NDArray[np.float32], BINS + 1]  # sums of the probabilities outside the shadows


@kernel
def factor_along(wave: Wave, dx: float, dy: float) -> float:
    """The guess factor in the direction of a unit vector."""
    sine = dx * wave.north - dy * wave.east
    return (sine if dx * wave.east + dy * wave.north > 0 else math.copysign(1.0, sine)) / wave.max_escape


@kernel
def factor_at(wave: Wave, x: float, y: float) -> float:
    scale = 1 / max(length(x - wave.x, y - wave.y), 1.0)
    return factor_along(wave, scale * (x - wave.x), scale * (y - wave.y))


@kernel
def direction_of(wave: Wave, factor: float) -> tuple[float, float]:
    """The unit vector towards a guess factor."""
    sine = clamp(factor * wave.max_escape, -1.0, 1.0)
    cosine = math.sqrt(1 - sine * sine)
    return cosine * wave.east + sine * wave.north, cosine * wave.north - sine * wave.east


@kernel
def arrival_time(wave: Wave, x: float, y: float) -> float:
    """When the wave passes a point. Bullets move before tanks do, which is worth half a tick."""
    return wave.time + length(x - wave.x, y - wave.y) / wave.speed - 0.5


@kernel
def covered_factors(wave: Wave, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The lowest and highest guess factors that hit a tank at (x, y), which moves by (dx, dy) in a tick.

    That is the width of its hit box, as seen along the bullet's velocity relative to it.
    """
    scale = 1 / max(length(x - wave.x, y - wave.y), HALF_TANK)
    east, north = scale * (x - wave.x), scale * (y - wave.y)
    closing_x, closing_y = wave.speed * east - dx, wave.speed * north - dy
    half_side = HALF_TANK * (abs(closing_x) + abs(closing_y)) / (closing_x * east + closing_y * north)
    half_width = half_side * scale * max(east * wave.east + north * wave.north, 0.5) / abs(wave.max_escape)
    centre = factor_along(wave, east, north)
    return centre - half_width, centre + half_width
