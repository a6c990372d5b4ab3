"""Waves: the circles on which bullets must lie.

A place on a wave is a guess factor: the sine of its angle from the target's first position, as a share of the
largest that a tank can reach. 1 is as far as the target can get by carrying on, and −1 as far the other way.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.geometry import clamp, length
from tankq.env.robot.duel.traits import TRAIT_COUNT
from tankq.env.robot.senses.state import Motion
from tankq.env.rules import HALF_TANK, MAX_SPEED, bullet_speed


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
