"""What a tank's radar sees."""

import math

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.geometry import QUARTER_TURN, length, relative, segment_meets_square
from tankq.env.rules import HALF_TANK, RADAR_RANGE

_BOX_REACH = 60.0  # no part of a box, even a stale one, is this far round the beam's arc from its tank
_ROUGH_ERROR = 0.08  # radians, of the estimate that spares most ticks an arc tangent


@kernel
def scan(world: Record) -> None:
    first, second = world.tanks[0], world.tanks[1]
    dx, dy = second.x - first.x, second.y - first.y
    distance, direction = length(dx, dy), math.nan
    rough = math.copysign(QUARTER_TURN * (1 - dy / (abs(dx) + abs(dy))), dx)
    for index in range(2):
        tank, hull = world.tanks[index], world.hulls[index]
        tank.scanned = False
        if hull.radar_active and first.alive and second.alive:
            gap = _beyond_sweep(tank, hull, rough + index * math.pi) - _ROUGH_ERROR
            if gap * distance <= _BOX_REACH or distance <= _BOX_REACH:
                direction = math.atan2(dx, dy) if math.isnan(direction) else direction
                _sweep(world, index, direction + index * math.pi, distance)


@kernel
def _beyond_sweep(tank: Record, hull: Record, direction: float) -> float:
    """The angle by which a direction lies outside this tick's beam."""
    sweep = relative(tank.radar_heading - hull.last_radar_heading)
    offset = relative(direction - hull.last_radar_heading)
    return max(offset - max(sweep, 0.0), min(sweep, 0.0) - offset)


@kernel
def _sweep(world: Record, index: int, direction: float, distance: float) -> None:
    tank, hull, enemy = world.tanks[index], world.hulls[index], world.tanks[1 - index]
    if _beyond_sweep(tank, hull, direction) > 0:
        box = world.hulls[1 - index]
        if not (_ray_meets(tank, hull.last_radar_heading, box) or _ray_meets(tank, tank.radar_heading, box)):
            return
    tank.scanned = True
    tank.scan.bearing, tank.scan.distance = relative(direction - tank.heading), distance
    tank.scan.heading, tank.scan.velocity, tank.scan.energy = enemy.heading, enemy.velocity, enemy.energy
    tank.echo.dx, tank.echo.dy = enemy.x - tank.x, enemy.y - tank.y
    tank.echo.east, tank.echo.north = enemy.east, enemy.north


@kernel
def _ray_meets(tank: Record, heading: float, box: Record) -> bool:
    dx, dy = RADAR_RANGE * math.sin(heading), RADAR_RANGE * math.cos(heading)
    return segment_meets_square(tank.x - box.box_x, tank.y - box.box_y, dx, dy, HALF_TANK)
