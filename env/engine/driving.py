"""Turning, driving, and running into walls and tanks."""

import math

import numpy as np

from tankq.core.jit import kernel
from tankq.env import rules
from tankq.env.engine.energy import lose_energy, set_energy
from tankq.env.engine.state import Arena, Body, Event, Tank, World, add_event
from tankq.env.geometry import QUARTER_TURN, clamp, clip, relative, unit_vector, wrap
from tankq.env.rules import HALF_TANK

_NEARLY_ZERO = 1e-5


@kernel
def move_tank(world: World, index: int) -> None:
    tank, body, arena = world.tanks[index], world.bodies[index], world.arena
    x, y, heading, gun_heading = tank.x, tank.y, tank.heading, tank.gun_heading
    body.last_radar_heading = tank.radar_heading

    tank.gun_heat = max(tank.gun_heat - arena.cooling_rate, 0.0)
    _turn(tank, body)
    if tank.heading != heading:
        tank.east, tank.north = unit_vector(tank.heading)
    _change_speed(tank, body)
    body.blocked = False
    if tank.velocity != 0:
        tank.x += tank.velocity * tank.east
        tank.y += tank.velocity * tank.north
        if not (
            HALF_TANK <= tank.x <= arena.width - HALF_TANK and HALF_TANK <= tank.y <= arena.height - HALF_TANK
        ):
            _hit_wall(tank, arena)
        refresh_box(tank, body)
        if world.tanks[1 - index].alive and boxes_within(world, rules.TANK_SIZE):
            _ram(world, index)

    moved = tank.x != x or tank.y != y or tank.heading != heading or tank.gun_heading != gun_heading
    body.radar_active |= moved or tank.radar_heading != body.last_radar_heading


@kernel
def refresh_box(tank: Tank, body: Body) -> None:
    """Robocode keeps the box's corner in single precision; this is the centre that follows from it."""
    body.box_x = np.float64(np.float32(tank.x - HALF_TANK)) + HALF_TANK
    body.box_y = np.float64(np.float32(tank.y - HALF_TANK)) + HALF_TANK


@kernel
def boxes_within(world: World, distance: float) -> bool:
    a, b = world.bodies[0], world.bodies[1]
    return max(abs(a.box_x - b.box_x), abs(a.box_y - b.box_y)) < distance


@kernel
def _turn(tank: Tank, body: Body) -> None:
    """The body carries the gun, and the gun the radar. An adjust flag orders a counter-turn."""
    turn = 0.0 if body.blocked else clip(tank.turn_remaining, rules.body_turn_limit(tank.velocity))
    tank.turn_remaining -= turn
    tank.heading = wrap(tank.heading + turn)
    compass_point = QUARTER_TURN * np.rint(tank.heading * (1 / QUARTER_TURN))
    if abs(tank.heading - compass_point) < _NEARLY_ZERO and turn != 0 and tank.turn_remaining == 0:
        tank.heading = wrap(compass_point)

    if tank.adjust_gun_for_body:
        tank.gun_turn_remaining -= turn
    gun = clip(tank.gun_turn_remaining, rules.MAX_GUN_TURN)
    tank.gun_turn_remaining -= gun
    tank.gun_heading = wrap(tank.gun_heading + turn + gun)

    if tank.adjust_radar_for_body:
        tank.radar_turn_remaining -= turn
    if tank.adjust_radar_for_gun:
        tank.radar_turn_remaining -= gun
    radar = clip(tank.radar_turn_remaining, rules.MAX_RADAR_TURN)
    tank.radar_turn_remaining -= radar
    tank.radar_heading = wrap(tank.radar_heading + turn + gun + radar)


@kernel
def _change_speed(tank: Tank, body: Body) -> None:
    tank.velocity = rules.next_velocity(tank.velocity, tank.distance_remaining, tank.max_velocity)
    if body.overshooting and abs(tank.velocity) < _NEARLY_ZERO:
        tank.distance_remaining = 0.0
        body.overshooting = False
    if not tank.velocity * tank.distance_remaining < 0:
        body.overshooting = rules.braking_distance(tank.velocity) > abs(tank.distance_remaining)
    tank.distance_remaining -= tank.velocity


@kernel
def _hit_wall(tank: Tank, arena: Arena) -> None:
    """Slide back along the line of travel to the one wall that counts as hit."""
    x = clamp(tank.x, HALF_TANK, arena.width - HALF_TANK)
    y = clamp(tank.y, HALF_TANK, arena.height - HALF_TANK)
    slanted = tank.heading % QUARTER_TURN != 0
    if x != tank.x:
        wall = 3 * QUARTER_TURN if x > tank.x else QUARTER_TURN
        if slanted:
            y = clamp(tank.y + (x - tank.x) / math.tan(tank.heading), HALF_TANK, arena.height - HALF_TANK)
    else:
        wall = math.pi if y > tank.y else 0.0
        if slanted:
            x = clamp(tank.x + (y - tank.y) * math.tan(tank.heading), HALF_TANK, arena.width - HALF_TANK)
    tank.x, tank.y = x, y
    if not tank.plain:
        set_energy(tank, tank.energy - rules.wall_damage(tank.velocity), rules.ENERGY_FLOOR)
    tank.velocity = tank.distance_remaining = 0.0
    add_event(tank, Event.HIT_WALL).bearing = relative(wall - tank.heading)


@kernel
def _ram(world: World, index: int) -> None:
    """A tank that drives into the other is put back, but its box stays where the two overlapped."""
    tank, other, score = world.tanks[index], world.tanks[1 - index], world.scores[index]
    direction = math.atan2(other.x - tank.x, other.y - tank.y)
    bearing = relative(direction - tank.heading)
    if tank.velocity * (QUARTER_TURN - abs(bearing)) <= 0:
        return
    tank.x -= tank.velocity * tank.east
    tank.y -= tank.velocity * tank.north
    tank.velocity = tank.distance_remaining = 0.0
    world.bodies[index].blocked = True

    lose_energy(world, tank, rules.RAM_DAMAGE)
    lose_energy(world, other, rules.RAM_DAMAGE)
    score.ram_damage += rules.RAM_POINTS
    score.dealt += rules.RAM_DAMAGE
    if other.energy == 0:
        other.alive = False
        score.ram_kill += rules.RAM_KILL_SHARE * score.dealt

    event = add_event(tank, Event.HIT_ROBOT)
    event.bearing, event.energy, event.my_fault = bearing, other.energy, True
    event = add_event(other, Event.HIT_ROBOT)
    event.bearing = relative(direction + math.pi - other.heading)
    event.energy, event.my_fault = tank.energy, False
