"""What a tank's radar sees."""

import math

from tankq.core.jit import kernel
from tankq.env.engine.state import Body, Tank, World
from tankq.env.geometry import clamp, length, relative, segment_meets_square
from tankq.env.rules import HALF_TANK, RADAR_RANGE

_BOX_REACH = 60.0  # no part of a box, even a stale one, is this far round the beam's arc from its tank


@kernel
def scan(world: World) -> None:
    first, second = world.tanks[0], world.tanks[1]
    dx, dy = second.x - first.x, second.y - first.y
    distance, direction = length(dx, dy), math.atan2(dx, dy)
    for index in range(2):
        world.tanks[index].scanned = False
        if world.bodies[index].radar_active and first.alive and second.alive:
            _sweep(world, index, direction + index * math.pi, distance)


@kernel
def _sweep(world: World, index: int, direction: float, distance: float) -> None:
    tank, body, enemy = world.tanks[index], world.bodies[index], world.tanks[1 - index]
    sweep = relative(tank.radar_heading - body.last_radar_heading)
    outside = _angle_outside(sweep, direction - body.last_radar_heading)
    box = world.bodies[1 - index]
    if distance > RADAR_RANGE - _BOX_REACH:  # only the box's nearest point may be in range
        dx = clamp(0.0, box.box_x - tank.x - HALF_TANK, box.box_x - tank.x + HALF_TANK)
        dy = clamp(0.0, box.box_y - tank.y - HALF_TANK, box.box_y - tank.y + HALF_TANK)
        if length(dx, dy) > RADAR_RANGE:
            return
        outside = _angle_outside(sweep, math.atan2(dx, dy) - body.last_radar_heading)
    if outside > 0:
        if outside * distance > _BOX_REACH and distance > _BOX_REACH:
            return
        if not (_ray_meets(tank, body.last_radar_heading, box) or _ray_meets(tank, tank.radar_heading, box)):
            return
    note_scan(tank, enemy, direction, distance)


@kernel
def note_scan(tank: Tank, enemy: Tank, direction: float, distance: float) -> None:
    tank.scanned = True
    tank.scan.bearing, tank.scan.distance = relative(direction - tank.heading), distance
    tank.scan.heading, tank.scan.velocity, tank.scan.energy = enemy.heading, enemy.velocity, enemy.energy
    tank.echo.dx, tank.echo.dy = enemy.x - tank.x, enemy.y - tank.y
    tank.echo.east, tank.echo.north = enemy.east, enemy.north


@kernel
def _angle_outside(sweep: float, direction: float) -> float:
    """How far a direction lies outside the beam. Both angles are from where the beam starts."""
    offset = relative(direction)
    return max(offset - max(sweep, 0.0), min(sweep, 0.0) - offset)


@kernel
def _ray_meets(tank: Tank, heading: float, box: Body) -> bool:
    dx, dy = RADAR_RANGE * math.sin(heading), RADAR_RANGE * math.cos(heading)
    return segment_meets_square(tank.x - box.box_x, tank.y - box.box_y, dx, dy, HALF_TANK)
