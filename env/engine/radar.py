"""What a tank's radar sees."""

import math

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord
from tankq.env.geometry import length, relative, segment_meets_square
from tankq.env.rules import HALF_TANK, RADAR_RANGE

_BOX_REACH = 60.0  # no part of a box, even a stale one, is this far round the beam's arc from its tank


@kernel
def scan(world: AnyRecord) -> None:
    first, second = world.tanks[0], world.tanks[1]
    dx, dy = second.x - first.x, second.y - first.y
    distance, direction = length(dx, dy), math.atan2(dx, dy)
    for index in range(2):
        world.tanks[index].scanned = False
        if world.hulls[index].radar_active and first.alive and second.alive:
            _sweep(world, index, direction + index * math.pi, distance)


@kernel
def _sweep(world: AnyRecord, index: int, direction: float, distance: float) -> None:
    tank, hull, enemy = world.tanks[index], world.hulls[index], world.tanks[1 - index]
    sweep = relative(tank.radar_heading - hull.last_radar_heading)
    offset = relative(direction - hull.last_radar_heading)
    outside = max(offset - max(sweep, 0.0), min(sweep, 0.0) - offset)  # the angle from the beam to its centre
    if outside > 0:
        box = world.hulls[1 - index]
        if outside * distance > _BOX_REACH and distance > _BOX_REACH:
            return
        if not (_ray_meets(tank, hull.last_radar_heading, box) or _ray_meets(tank, tank.radar_heading, box)):
            return
    tank.scanned = True
    tank.scan.bearing, tank.scan.distance = relative(direction - tank.heading), distance
    tank.scan.heading, tank.scan.velocity, tank.scan.energy = enemy.heading, enemy.velocity, enemy.energy
    tank.echo.dx, tank.echo.dy = enemy.x - tank.x, enemy.y - tank.y
    tank.echo.east, tank.echo.north = enemy.east, enemy.north


@kernel
def _ray_meets(tank: AnyRecord, heading: float, box: AnyRecord) -> bool:
    dx, dy = RADAR_RANGE * math.sin(heading), RADAR_RANGE * math.cos(heading)
    return segment_meets_square(tank.x - box.box_x, tank.y - box.box_y, dx, dy, HALF_TANK)
