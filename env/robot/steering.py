"""The radar lock, search, orbit and gun handling that the agent's actions and the rivals share."""

import math

from tankq.core.jit import kernel
from tankq.env import rules
from tankq.env.engine.state import Arena, Tank
from tankq.env.geometry import length, relative
from tankq.env.robot.senses.outgoing import aim_factor
from tankq.env.robot.senses.state import SIMPLE_AIMS, Motion, Outgoing, Senses
from tankq.env.robot.senses.tracking import enemy_motion, is_gun_nearly_cold, my_motion
from tankq.env.robot.senses.waves import classify, launch

RADAR_OVERSHOOT = math.radians(6)
WALL_FEELER = 130.0  # a little over the turning radius at full speed
WALL_MARGIN = 24.0
FULL_THROTTLE = 100.0
ENERGY_RESERVE = 0.15

LOST_TICKS = 16  # two turns of the radar
CORNER_INSET = 780.0  # from there the radar reaches the corner
# Round the field and then to its middle, in units of the first corner. No Robocode field needs more.
SEARCH_ROUTE = ((1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (0.0, 0.0))
LAST_SEEN = -1  # the waypoint before those
ARRIVAL_DISTANCE = 60.0


@kernel
def lock_radar(senses: Senses, tank: Tank) -> None:
    """Sweep just past the enemy, or all round while it is lost."""
    offset = relative(enemy_motion(senses).bearing - tank.radar_heading)
    if senses.found and senses.time - senses.scan_time < 2:
        tank.orders.turn_radar = offset + math.copysign(RADAR_OVERSHOOT, offset)
    elif abs(tank.radar_turn_remaining) < math.pi:
        tank.orders.turn_radar = math.copysign(4 * math.pi, offset)


@kernel
def search(senses: Senses, tank: Tank) -> None:
    """If the enemy is out of the radar's range, drive after it, whatever else was ordered."""
    middle_x, middle_y = tank.arena.width / 2, tank.arena.height / 2
    if senses.time - senses.scan_time < LOST_TICKS or 2 * length(middle_x, middle_y) < rules.RADAR_RANGE:
        senses.waypoint = LAST_SEEN if senses.found else 0
        senses.corner_x = math.copysign(max(middle_x - CORNER_INSET, 0.0), tank.x - middle_x)
        senses.corner_y = math.copysign(max(middle_y - CORNER_INSET, 0.0), tank.y - middle_y)
        return
    x, y = enemy_motion(senses).x, enemy_motion(senses).y
    if senses.waypoint != LAST_SEEN:
        across, up = SEARCH_ROUTE[senses.waypoint]
        x, y = middle_x + across * senses.corner_x, middle_y + up * senses.corner_y
    distance = length(x - tank.x, y - tank.y)
    if distance < ARRIVAL_DISTANCE:
        senses.waypoint = (senses.waypoint + 1) % len(SEARCH_ROUTE)
    else:
        drive_along(tank, (x - tank.x) / distance, (y - tank.y) / distance, FULL_THROTTLE)
        tank.orders.max_velocity = rules.MAX_SPEED
    if senses.drained and tank.energy < rules.START_ENERGY / 2:
        tank.orders.fire = rules.MAX_POWER  # spending energy holds off the inactivity rule, which costs more


@kernel
def orbit_course(
    arena: Arena, x: float, y: float, out_x: float, out_y: float, way: float, outward: float
) -> tuple[float, float]:
    """The unit vector that circles a centre, clockwise if `way` is 1, and bends along any wall ahead.

    (out_x, out_y) points away from the centre, and `outward` is the share of the speed that goes that way.
    """
    around = way * math.sqrt(1 - outward * outward)
    dx, dy = around * out_y + outward * out_x, outward * out_y - around * out_x
    for _ in range(2):  # sliding along one wall can lead into the next
        dx, dy = _bend(x, arena.width, dx, dy, -way)
        dy, dx = _bend(y, arena.height, dy, dx, way)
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
def drive_along(tank: Tank, dx: float, dy: float, distance: float) -> None:
    gear, tank.orders.turn = steer(tank.east, tank.north, dx, dy)
    tank.orders.ahead = gear * distance


@kernel
def orbit(tank: Tank, me: Motion, way: float, outward: float, moving: bool) -> None:
    dx, dy = orbit_course(tank.arena, me.x, me.y, me.out_x, me.out_y, way, outward)
    drive_along(tank, dx, dy, FULL_THROTTLE if moving else 0.0)


@kernel
def shoot(
    senses: Senses, outgoing: Outgoing, tank: Tank, aim: int, power: float, error: float, waver: float
) -> float:
    """Turn the gun by an Aim, and fire once there. Returns the power fired.

    The aim is off by `error` guess factors and `waver` half-widths of the target. A power of 0 holds fire.
    No shot is stronger than a kill needs, or leaves the tank disabled.
    """
    me, enemy = my_motion(senses), enemy_motion(senses)
    power = min(power, max(senses.enemy_energy / 4 + 0.01, rules.MIN_POWER), tank.energy - ENERGY_RESERVE)
    ready = outgoing.aim == aim and abs(outgoing.aimed_power - power) < 0.15 and outgoing.aimed_power > 0
    heading, fired = enemy.bearing, 0.0
    outgoing.aimed_power = 0.0
    if power >= rules.MIN_POWER and is_gun_nearly_cold(tank) and senses.scan_time == senses.time:
        if ready and tank.gun_heat == 0 and tank.gun_turn_remaining == 0:
            tank.orders.fire = fired = power
        else:  # the bullet leaves in the tick after this one, from where the tank will be by then
            x, y = me.x + me.velocity * me.east, me.y + me.velocity * me.north
            wave = outgoing.sketch
            launch(wave, x, y, senses.time + 1, power, enemy)
            if aim >= SIMPLE_AIMS:
                classify(senses.arena, wave, enemy)
            factor = aim_factor(senses, outgoing, wave, enemy, aim) + error + waver * wave.half_width
            heading = wave.bearing + wave.escape * factor
            outgoing.aim, outgoing.aimed_power = aim, power
    tank.orders.turn_gun = relative(heading - tank.gun_heading)
    return fired
