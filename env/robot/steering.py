"""The radar lock, orbit and gun handling that the agent's actions and the rivals share."""

import math

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord
from tankq.env import rules
from tankq.env.geometry import relative
from tankq.env.robot.senses.outgoing import aim_factor
from tankq.env.robot.senses.state import SIMPLE_AIMS
from tankq.env.robot.senses.tracking import enemy_motion, my_motion
from tankq.env.robot.senses.waves import classify, launch

RADAR_OVERSHOOT = math.radians(6)
WALL_FEELER = 130.0  # a little over the turning radius at full speed
WALL_MARGIN = 24.0
FULL_THROTTLE = 100.0
AIMING_HEAT = 0.35  # three ticks of cooling, in which the gun can swing to any aim
ENERGY_RESERVE = 0.15


@kernel
def lock_radar(senses: AnyRecord, tank: AnyRecord) -> None:
    """Sweep just past the enemy, or all round while it is lost."""
    offset = relative(enemy_motion(senses).bearing - tank.radar_heading)
    if senses.found and senses.time - senses.scan_time < 2:
        tank.orders.turn_radar = offset + math.copysign(RADAR_OVERSHOOT, offset)
    elif abs(tank.radar_turn_remaining) < math.pi:
        tank.orders.turn_radar = math.copysign(4 * math.pi, offset)


@kernel
def orbit_course(
    x: float, y: float, out_x: float, out_y: float, way: float, outward: float
) -> tuple[float, float]:
    """The unit vector that circles a centre, clockwise if `way` is 1, and bends along any wall ahead.

    (out_x, out_y) points away from the centre, and `outward` is the share of the speed that goes that way.
    """
    around = way * math.sqrt(1 - outward * outward)
    dx, dy = around * out_y + outward * out_x, outward * out_y - around * out_x
    for _ in range(2):  # sliding along one wall can lead into the next
        dx, dy = _bend(x, rules.FIELD_WIDTH, dx, dy, -way)
        dy, dx = _bend(y, rules.FIELD_HEIGHT, dy, dx, way)
    return dx, dy


@kernel
def _bend(place: float, size: float, across: float, along: float, way: float) -> tuple[float, float]:
    """A unit vector's parts across and along the wall it points at, turned until the feeler clears it."""
    side = math.copysign(1.0, across)
    limit = (size / 2 - WALL_MARGIN - side * (place - size / 2)) * (1 / WALL_FEELER)
    if abs(across) > limit:
        return side * limit, side * way * math.sqrt(1 - limit * limit)
    return across, along


@kernel
def steer(east: float, north: float, dx: float, dy: float) -> tuple[float, float]:
    """The gear, 1 or −1, and the lesser turn from one unit vector onto the line of another.

    The sine stands in for the angle: within the 10° that a tank can turn in a tick, they hardly differ.
    """
    gear = math.copysign(1.0, dx * east + dy * north)
    return gear, gear * (dx * north - dy * east)


@kernel
def drive_along(tank: AnyRecord, dx: float, dy: float, distance: float) -> None:
    gear, tank.orders.turn = steer(tank.east, tank.north, dx, dy)
    tank.orders.ahead = gear * distance


@kernel
def orbit(tank: AnyRecord, me: AnyRecord, way: float, outward: float, moving: bool) -> None:
    dx, dy = orbit_course(me.x, me.y, me.out_x, me.out_y, way, outward)
    drive_along(tank, dx, dy, FULL_THROTTLE if moving else 0.0)


@kernel
def shoot(
    senses: AnyRecord, memory: AnyRecord, tank: AnyRecord, aim: int, power: float, error: float, waver: float
) -> float:
    """Turn the gun by an Aim, and fire once there. Returns the power fired.

    The aim is off by `error` guess factors and `waver` half-widths of the target. A power of 0 holds fire.
    No shot is stronger than a kill needs, or leaves the tank disabled.
    """
    me, enemy = my_motion(senses), enemy_motion(senses)
    power = min(power, max(senses.enemy_energy / 4 + 0.01, rules.MIN_POWER), tank.energy - ENERGY_RESERVE)
    ready = senses.aim == aim and abs(senses.aimed_power - power) < 0.15 and senses.aimed_power > 0
    heading, fired = enemy.bearing, 0.0
    senses.aimed_power = 0.0
    if power >= rules.MIN_POWER and tank.gun_heat < AIMING_HEAT and senses.scan_time == senses.time:
        if ready and tank.gun_heat == 0 and tank.gun_turn_remaining == 0:
            tank.orders.fire = fired = power
        else:  # the bullet leaves in the tick after this one, from where the tank will be by then
            x, y = me.x + me.velocity * me.east, me.y + me.velocity * me.north
            wave = senses.sketch
            launch(wave, x, y, senses.time + 1, power, enemy)
            if aim >= SIMPLE_AIMS:
                classify(wave, enemy)
            factor = aim_factor(senses, memory, wave, enemy, aim) + error + waver * wave.half_width
            heading = wave.bearing + wave.escape * factor
            senses.aim, senses.aimed_power = aim, power
    tank.orders.turn_gun = relative(heading - tank.gun_heading)
    return fired
