"""The path that the tank drives along: an orbit of the enemy, either way round, with wall smoothing."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.engine.state import Arena, Tank
from tankq.env.geometry import clamp, clip, length
from tankq.env.robot.senses.state import Motion
from tankq.env.robot.senses.tracking import room
from tankq.env.robot.steering import FULL_THROTTLE, steer
from tankq.env.rules import HALF_TANK, MAX_SPEED, body_turn_limit

# The path is a row of points. The tank is at the index HERE, and higher indices are clockwise from it.
SPACING = 8.0
HERE = 36
POINTS = 2 * HERE + 1
PerPoint = Annotated[NDArray[np.float64], POINTS]

TURNING_RADIUS = 135.0  # a little over that at full speed
WALL_MARGIN = HALF_TANK + 4
FLEEING_DISTANCE = 200.0
MAX_INWARD, MAX_OUTWARD = 0.2, 0.85  # as shares of the tank's speed


class Orbit(Record):
    centre_x: float
    centre_y: float
    preferred_distance: float
    retreat: float  # how steeply it heads for that distance
    x: PerPoint
    y: PerPoint


@kernel
def _direction(orbit: Orbit, x: float, y: float, way: float, arena: Arena) -> tuple[float, float]:
    """The unit vector to drive along at (x, y), clockwise if `way` is 1."""
    distance = max(length(x - orbit.centre_x, y - orbit.centre_y), 1.0)
    out_x, out_y = (x - orbit.centre_x) / distance, (y - orbit.centre_y) / distance
    fleeing = max(1 - distance / FLEEING_DISTANCE, 0.0)
    outward = orbit.retreat * (1 - distance / orbit.preferred_distance) + fleeing
    outward = clamp(outward, -MAX_INWARD, MAX_OUTWARD)
    around = way * math.sqrt(1 - outward * outward)
    dx, dy = around * out_y + outward * out_x, outward * out_y - around * out_x
    for _ in range(2):  # sliding along one wall can lead into the next
        dx, dy = _wall_smooth(x, arena.width, dx, dy, -way)
        dy, dx = _wall_smooth(y, arena.height, dy, dx, way)
    return dx, dy


@kernel
def _wall_smooth(
    position: float, size: float, across: float, along: float, way: float
) -> tuple[float, float]:
    """Turn a unit vector until the tank's turning circle clears the wall that it points at.

    The vector is given and returned as its parts across and along that wall.
    """
    side = math.copysign(1.0, across)
    least = min(1 - (size / 2 - WALL_MARGIN - side * (position - size / 2)) / TURNING_RADIUS, 1.0)
    if along * side * way < least:
        return side * math.sqrt(1 - least * least), side * way * least
    return across, along


@kernel
def predict_orbit(orbit: Orbit, tank: Tank, way: int, points: int) -> float:
    """Fill in so many points one way, turning no faster than a tank can. Returns its speed that way now."""
    x, y = orbit.x[HERE], orbit.y[HERE] = tank.x, tank.y
    dx, dy = _direction(orbit, x, y, float(way), tank.arena)
    gear, _ = steer(tank.east, tank.north, dx, dy)
    east, north, speed = gear * tank.east, gear * tank.north, max(gear * tank.velocity, 0.0)
    for step in range(1, HERE + 1):
        if step <= points:  # the rest are out of reach, and repeat the last
            dx, dy = _direction(orbit, x, y, float(way), tank.arena)
            before, speed = speed, min(math.sqrt(speed * speed + 2 * SPACING), MAX_SPEED)
            ticks = 2 * SPACING / (before + speed)
            sin = clip(dx * north - dy * east, body_turn_limit(0.7 * before + 0.3 * speed) * ticks)
            cos = math.sqrt(1 - sin * sin)
            east, north = east * cos + north * sin, north * cos - east * sin
            x = clamp(x + SPACING * east, HALF_TANK, tank.arena.width - HALF_TANK)
            y = clamp(y + SPACING * north, HALF_TANK, tank.arena.height - HALF_TANK)
        orbit.x[HERE + way * step], orbit.y[HERE + way * step] = x, y
    return gear * tank.velocity


@kernel
def position_after(orbit: Orbit, travel: float) -> tuple[float, float, float, float]:
    """The position this far clockwise along the path, and the path's direction there."""
    point = clamp(HERE + travel / SPACING, 0.0, POINTS - 1.001)
    left = int(point)
    dx, dy = orbit.x[left + 1] - orbit.x[left], orbit.y[left + 1] - orbit.y[left]
    x, y = orbit.x[left] + (point - left) * dx, orbit.y[left] + (point - left) * dy
    return x, y, dx / SPACING, dy / SPACING


@kernel
def drive(orbit: Orbit, tank: Tank, me: Motion, way: float, moving: bool) -> None:
    """Follow the path one way, braking short of any wall."""
    dx, dy = _direction(orbit, tank.x, tank.y, way, tank.arena)
    gear, tank.orders.turn = steer(tank.east, tank.north, dx, dy)
    free = room(tank.arena, me, gear * tank.east, gear * tank.north)
    tank.orders.ahead = gear * clamp(free - 1, 0.0, FULL_THROTTLE) if moving else 0.0
