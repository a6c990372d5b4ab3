"""Following both tanks' motion, and the enemy's energy."""

import math

from tankq.core.jit import kernel
from tankq.core.state import clear
from tankq.env import rules
from tankq.env.engine.state import Arena, Event, Tank
from tankq.env.geometry import length
from tankq.env.robot.senses.state import HISTORY, Motion, Senses
from tankq.env.rules import HALF_TANK

STILL = 1e-3  # slower than this is rounding noise
POWER_TOLERANCE = 0.005


@kernel
def my_motion(senses: Senses, ticks_ago: int = 0) -> Motion:
    return senses.me[(senses.time - ticks_ago) % HISTORY]


@kernel
def enemy_motion(senses: Senses, ticks_ago: int = 0) -> Motion:
    return senses.enemy[(senses.time - ticks_ago) % HISTORY]


@kernel
def start_senses(senses: Senses, tank: Tank) -> None:
    clear(senses)
    arena = senses.arena
    arena.width = tank.arena.width
    arena.height = tank.arena.height
    arena.cooling_rate = tank.arena.cooling_rate
    senses.energy = senses.enemy_energy = rules.START_ENERGY
    senses.enemy_heat = rules.START_HEAT + arena.cooling_rate
    for index in range(HISTORY):
        senses.me[index].direction = senses.enemy[index].direction = 1.0
    _follow_motion(senses, tank)


@kernel
def track(senses: Senses, tank: Tank) -> None:
    """Take in the last tick."""
    _follow_motion(senses, tank)
    _follow_enemy_energy(senses, tank)
    senses.drained = abs(senses.energy - tank.energy - rules.INACTIVITY_DRAIN) < POWER_TOLERANCE
    senses.energy = tank.energy


@kernel
def _follow_enemy_energy(senses: Senses, tank: Tank) -> None:
    for index in range(tank.event_count):
        event = tank.events[index]
        if event.kind == Event.BULLET_HIT:
            senses.enemy_energy -= rules.bullet_damage(event.power)
        elif event.kind == Event.HIT_ROBOT:
            senses.enemy_energy -= rules.RAM_DAMAGE
        elif event.kind == Event.HIT_BY_BULLET:
            senses.enemy_energy += rules.ENERGY_RETURN * event.power
    senses.enemy_shot = 0.0
    if tank.scanned:
        _notice_shot(senses, senses.enemy_energy - tank.scan.energy)
        senses.enemy_energy = tank.scan.energy
    senses.enemy_heat = max(senses.enemy_heat - senses.arena.cooling_rate, 0.0)


@kernel
def _notice_shot(senses: Senses, drop: float) -> None:
    """A drop in the enemy's energy that no event and no wall explains is a shot."""
    speed = abs(enemy_motion(senses, 1).velocity)
    if enemy_motion(senses).velocity == 0 and speed > 2 + POWER_TOLERANCE:
        drop -= rules.wall_damage(min(speed + 1, rules.MAX_SPEED))
    possible = rules.MIN_POWER - POWER_TOLERANCE < drop < rules.MAX_POWER + POWER_TOLERANCE
    if possible and senses.enemy_heat <= 1.5 * senses.arena.cooling_rate:
        senses.enemy_shot, senses.enemy_heat = drop, rules.firing_heat(drop)


@kernel
def _follow_motion(senses: Senses, tank: Tank) -> None:
    """An enemy out of sight stays where it was last seen, or at the centre."""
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
        enemy.x = enemy_before.x if senses.found else tank.arena.width / 2
        enemy.y = enemy_before.y if senses.found else tank.arena.height / 2
        bearing = math.atan2(enemy.x - tank.x, enemy.y - tank.y)
        distance = max(length(enemy.x - tank.x, enemy.y - tank.y), HALF_TANK)
    enemy.velocity = tank.scan.velocity  # the last scan stays on the tank
    enemy.east, enemy.north = tank.echo.east, tank.echo.north
    east, north = (enemy.x - tank.x) / distance, (enemy.y - tank.y) / distance
    _describe(enemy, enemy_before, bearing, distance, east, north)
    _describe(me, me_before, bearing + math.pi, distance, -east, -north)


@kernel
def _describe(
    now: Motion, before: Motion, bearing: float, distance: float, out_x: float, out_y: float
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
def room(arena: Arena, motion: Motion, dx: float, dy: float) -> float:
    """How far a tank can go along the unit vector (dx, dy) before it meets a wall."""
    gap_x = arena.width - HALF_TANK - motion.x if dx > 0 else motion.x - HALF_TANK
    gap_y = arena.height - HALF_TANK - motion.y if dy > 0 else motion.y - HALF_TANK
    return float(min((gap_x + STILL) / (abs(dx) + 1e-9), (gap_y + STILL) / (abs(dy) + 1e-9)))


@kernel
def orbit_room(arena: Arena, motion: Motion, way: float) -> float:
    """The `room` at right angles to the other tank: ahead if `way` is 1, behind if it is −1."""
    clockwise = way * motion.direction
    return room(arena, motion, clockwise * motion.out_y, -clockwise * motion.out_x)


@kernel
def is_gun_nearly_cold(tank: Tank) -> bool:
    """Within three ticks of cooling, in which the gun can swing to any aim."""
    return tank.gun_heat < 3.5 * tank.arena.cooling_rate
