"""Following both tanks' motion from scans."""

import math

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord
from tankq.env.geometry import length
from tankq.env.robot.senses.state import HISTORY
from tankq.env.rules import FIELD_HEIGHT, FIELD_WIDTH, HALF_TANK

STILL = 1e-3  # slower than this is rounding noise


@kernel
def my_motion(senses: AnyRecord, ticks_ago: int = 0) -> AnyRecord:
    return senses.me[(senses.time - ticks_ago) % HISTORY]


@kernel
def enemy_motion(senses: AnyRecord, ticks_ago: int = 0) -> AnyRecord:
    return senses.enemy[(senses.time - ticks_ago) % HISTORY]


@kernel
def track(senses: AnyRecord, tank: AnyRecord) -> None:
    """Note this tick's motion. An enemy out of sight stays where it was last seen, or at the centre."""
    me_before, enemy_before = my_motion(senses), enemy_motion(senses)
    senses.time = tank.time
    me, enemy = my_motion(senses), enemy_motion(senses)
    me.x, me.y, me.velocity = tank.x, tank.y, tank.velocity
    me.east, me.north = tank.east, tank.north
    if tank.scanned:
        bearing, distance = tank.heading + tank.scan.bearing, tank.scan.distance
        enemy.x, enemy.y = tank.x + tank.echo.dx, tank.y + tank.echo.dy
        senses.found, senses.scan_time = True, tank.time
    else:
        enemy.x = enemy_before.x if senses.found else FIELD_WIDTH / 2
        enemy.y = enemy_before.y if senses.found else FIELD_HEIGHT / 2
        bearing = math.atan2(enemy.x - tank.x, enemy.y - tank.y)
        distance = max(length(enemy.x - tank.x, enemy.y - tank.y), HALF_TANK)
    enemy.velocity = tank.scan.velocity  # the last scan stays on the tank
    enemy.east, enemy.north = tank.echo.east, tank.echo.north
    east, north = (enemy.x - tank.x) / distance, (enemy.y - tank.y) / distance
    _describe(enemy, enemy_before, bearing, distance, east, north)
    _describe(me, me_before, bearing + math.pi, distance, -east, -north)


@kernel
def _describe(
    now: AnyRecord, before: AnyRecord, bearing: float, distance: float, out_x: float, out_y: float
) -> None:
    now.bearing, now.distance, now.out_x, now.out_y = bearing, distance, out_x, out_y
    now.turning = now.east * before.north - now.north * before.east
    now.acceleration = abs(now.velocity) - abs(before.velocity)
    now.since_braking = 0 if now.acceleration < -STILL else before.since_braking + 1
    now.lateral = now.velocity * (now.east * out_y - now.north * out_x)
    now.advancing = -now.velocity * (now.east * out_x + now.north * out_y)
    leaning = now.lateral if abs(now.lateral) > STILL else before.direction
    now.direction = -1.0 if leaning < 0 else 1.0


@kernel
def room(motion: AnyRecord, dx: float, dy: float) -> float:
    """How far a tank can go along the unit vector (dx, dy) before it meets a wall."""
    gap_x = FIELD_WIDTH - HALF_TANK - motion.x if dx > 0 else motion.x - HALF_TANK
    gap_y = FIELD_HEIGHT - HALF_TANK - motion.y if dy > 0 else motion.y - HALF_TANK
    return float(min((gap_x + STILL) / (abs(dx) + 1e-9), (gap_y + STILL) / (abs(dy) + 1e-9)))


@kernel
def orbit_room(motion: AnyRecord, way: float) -> float:
    """The `room` at right angles to the other tank: ahead if `way` is 1, behind if it is −1."""
    clockwise = way * motion.direction
    return room(motion, clockwise * motion.out_y, -clockwise * motion.out_x)
