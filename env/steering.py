"""The radar lock, orbit and gun handling that the agent's actions and the rivals share."""

import math

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env import rules
from tankq.env.geometry import QUARTER_TURN, relative
from tankq.env.senses.outgoing import aim_factor
from tankq.env.senses.tracking import enemy_motion, my_motion
from tankq.env.senses.waves import launch

RADAR_OVERSHOOT = math.radians(6)
WALL_FEELER = 130.0  # a little over the turning radius at full speed
WALL_MARGIN = 24.0
FULL_THROTTLE = 100.0
AIMING_HEAT = 0.35  # three ticks of cooling, in which the gun can swing to any aim
WAVER = 0.15  # a little, in half-widths of the target: an exact aim lets the enemy shoot our bullets down
ENERGY_RESERVE = 0.15


@kernel
def lock_radar(senses: Record, tank: Record) -> None:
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
        side = math.copysign(1.0, dx)
        limit = (rules.FIELD_WIDTH / 2 - WALL_MARGIN - side * (x - rules.FIELD_WIDTH / 2)) / WALL_FEELER
        if abs(dx) > limit:
            dx, dy = side * limit, -side * way * math.sqrt(1 - limit * limit)
        side = math.copysign(1.0, dy)
        limit = (rules.FIELD_HEIGHT / 2 - WALL_MARGIN - side * (y - rules.FIELD_HEIGHT / 2)) / WALL_FEELER
        if abs(dy) > limit:
            dx, dy = side * way * math.sqrt(1 - limit * limit), side * limit
    return dx, dy


@kernel
def drive_towards(tank: Record, heading: float, distance: float) -> None:
    """Forwards or in reverse, whichever needs less turning."""
    turn = relative(heading - tank.heading)
    backwards = abs(turn) > QUARTER_TURN
    tank.orders.turn = relative(turn + math.pi) if backwards else turn
    tank.orders.ahead = -distance if backwards else distance


@kernel
def orbit(tank: Record, me: Record, way: float, outward: float, moving: bool) -> None:
    dx, dy = orbit_course(me.x, me.y, me.out_x, me.out_y, way, outward)
    drive_towards(tank, math.atan2(dx, dy), FULL_THROTTLE if moving else 0.0)


@kernel
def shoot(senses: Record, memory: Record, tank: Record, aim: int, power: float, error: float) -> float:
    """Turn the gun by an Aim, off by `error` guess factors, and fire once there. Returns the power fired.

    A power of 0 holds fire. No shot is stronger than a kill needs, or leaves the tank disabled.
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
            waver = WAVER * wave.half_width * (senses.time % 5 - 2)
            heading = wave.bearing + wave.escape * (
                aim_factor(senses, memory, wave, enemy, aim) + error + waver
            )
            senses.aim, senses.aimed_power = aim, power
    tank.orders.turn_gun = relative(heading - tank.gun_heading)
    return fired
