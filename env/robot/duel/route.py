"""The line that the tank drives along: round the enemy either way, and bent along the walls."""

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

SPACING = 8.0
HERE = 36  # the index of the tank's own place: higher ones are clockwise
PLACES = 2 * HERE + 1
TURNING_RADIUS = 135.0  # a little over that at full speed
WALL_MARGIN = HALF_TANK + 4
FLEEING_DISTANCE = 200.0


class Route(Record):
    centre_x: float
    centre_y: float
    range: float  # the distance that it would keep
    retreat: float  # how steeply it opens towards that
    x: Annotated[NDArray[np.float64], PLACES]
    y: Annotated[NDArray[np.float64], PLACES]


@kernel
def course(route: Route, x: float, y: float, way: float, arena: Arena) -> tuple[float, float]:
    """The unit vector to drive along at a place, clockwise if `way` is 1."""
    distance = max(length(x - route.centre_x, y - route.centre_y), 1.0)
    out_x, out_y = (x - route.centre_x) / distance, (y - route.centre_y) / distance
    fleeing = max(1 - distance / FLEEING_DISTANCE, 0.0)
    outward = clamp(route.retreat * (1 - distance / route.range) + fleeing, -0.2, 0.85)
    around = way * math.sqrt(1 - outward * outward)
    dx, dy = around * out_y + outward * out_x, outward * out_y - around * out_x
    for _ in range(2):  # sliding along one wall can lead into the next
        dx, dy = _bend(x, arena.width, dx, dy, -way)
        dy, dx = _bend(y, arena.height, dy, dx, way)
    return dx, dy


@kernel
def _bend(place: float, size: float, across: float, along: float, way: float) -> tuple[float, float]:
    """A unit vector's parts across and along the wall it points at, turned until a full turn clears it."""
    side = math.copysign(1.0, across)
    least = min(1 - (size / 2 - WALL_MARGIN - side * (place - size / 2)) / TURNING_RADIUS, 1.0)
    if along * side * way < least:
        return side * math.sqrt(1 - least * least), side * way * least
    return across, along


@kernel
def lay_route(route: Route, tank: Tank, way: int, places: int) -> float:
    """Fill in so many places one way. Returns the tank's present speed that way."""
    x, y = route.x[HERE], route.y[HERE] = tank.x, tank.y
    dx, dy = course(route, x, y, float(way), tank.arena)
    gear, _ = steer(tank.east, tank.north, dx, dy)
    east, north, speed = gear * tank.east, gear * tank.north, max(gear * tank.velocity, 0.0)
    for step in range(1, HERE + 1):
        if step <= places:
            dx, dy = course(route, x, y, float(way), tank.arena)
            before, speed = speed, min(math.sqrt(speed * speed + 2 * SPACING), MAX_SPEED)
            ticks = 2 * SPACING / (before + speed)
            sin = clip(dx * north - dy * east, body_turn_limit(0.7 * before + 0.3 * speed) * ticks)
            cos = math.sqrt(1 - sin * sin)
            east, north = east * cos + north * sin, north * cos - east * sin
            x = clamp(x + SPACING * east, HALF_TANK, tank.arena.width - HALF_TANK)
            y = clamp(y + SPACING * north, HALF_TANK, tank.arena.height - HALF_TANK)
        route.x[HERE + way * step], route.y[HERE + way * step] = x, y
    return gear * tank.velocity


@kernel
def place_on(route: Route, run: float) -> tuple[float, float, float, float]:
    """The place this far clockwise along the route, and the route's direction there."""
    place = clamp(HERE + run / SPACING, 0.0, PLACES - 1.001)
    left = int(place)
    dx, dy = route.x[left + 1] - route.x[left], route.y[left + 1] - route.y[left]
    return (
        route.x[left] + (place - left) * dx,
        route.y[left] + (place - left) * dy,
        dx / SPACING,
        dy / SPACING,
    )


@kernel
def drive(route: Route, tank: Tank, me: Motion, way: float, moving: bool) -> None:
    """Follow the route one way, braking short of any wall."""
    dx, dy = course(route, tank.x, tank.y, way, tank.arena)
    gear, tank.orders.turn = steer(tank.east, tank.north, dx, dy)
    free = room(tank.arena, me, gear * tank.east, gear * tank.north)
    tank.orders.ahead = gear * clamp(free - 1, 0.0, FULL_THROTTLE) if moving else 0.0
