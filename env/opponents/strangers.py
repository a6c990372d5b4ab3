"""The `strangers`, whose guns and movements know nothing of waves or lead_velocity factors."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.rng import Rng, uniform
from tankq.core.state import Record
from tankq.env.engine.state import Tank
from tankq.env.geometry import TURN, clamp, length, relative
from tankq.env.robot.interface import Robot
from tankq.env.robot.senses.state import Motion, Senses
from tankq.env.robot.senses.tracking import enemy_motion, is_gun_nearly_cold, start_senses, track
from tankq.env.robot.steering import FULL_THROTTLE, drive_along, lock_radar, search
from tankq.env.rules import HALF_TANK, MAX_SPEED, MIN_POWER, bullet_speed

MEMORY = 4096  # ticks of the enemy's motion
COMPARED = (0, 2, 5, 9, 14)  # the ticks back at which the present is compared with the past
TURN_WEIGHT = 30.0  # of a difference in turn rate, beside one in velocity
LONGEST_FLIGHT = 60  # ticks that must have followed a match
AVERAGED_TICKS = 15
CANDIDATES = 12  # places tried for the next leg
WALL_MARGIN, ARRIVAL_DISTANCE = 40.0, 20.0


class Movement(IntEnum):
    MINIMUM_RISK = 0  # hops to the least risky of some random places
    MIRROR = 1  # keeps opposite the enemy across the middle of the field


class Gun(IntEnum):
    PATTERN = 0  # finds when the enemy last drove like this, and plays what followed forward from here
    MEAN_VELOCITY = 1  # linear targeting, by the enemy's recent mean velocity
    RANDOM = 2  # linear targeting, by a random velocity


class Stranger(Record):
    movement: int
    gun: int
    power: float
    leg: float  # the longest hop
    goal_x: float
    goal_y: float
    lead_velocity: float
    senses: Senses
    ticks_seen: int
    velocities: Annotated[NDArray[np.float32], MEMORY]
    turns: Annotated[NDArray[np.float32], MEMORY]


def _start_battle(stranger: Stranger, generator: np.random.Generator) -> None:
    stranger.movement = generator.choice(len(Movement), p=(0.75, 0.25))
    stranger.gun = generator.choice(len(Gun), p=(0.6, 0.15, 0.25))
    stranger.power, stranger.leg = generator.uniform(1, 2.5), generator.uniform(100, 300)


@kernel
def _start_round(stranger: Stranger, tank: Tank) -> None:
    start_senses(stranger.senses, tank)
    stranger.goal_x, stranger.goal_y = tank.x, tank.y


@kernel
def _sense(stranger: Stranger, tank: Tank) -> None:
    track(stranger.senses, tank)
    enemy, slot = enemy_motion(stranger.senses), stranger.ticks_seen % MEMORY
    stranger.velocities[slot], stranger.turns[slot] = enemy.velocity, enemy.turning
    stranger.ticks_seen += 1
    if stranger.gun == Gun.MEAN_VELOCITY:
        stranger.lead_velocity += (enemy.velocity - stranger.lead_velocity) / AVERAGED_TICKS


@kernel
def _give_orders(stranger: Stranger, tank: Tank, rng: Rng) -> None:
    lock_radar(stranger.senses, tank)
    if stranger.senses.found:
        _move(stranger, tank, enemy_motion(stranger.senses), rng)
        _shoot(stranger, tank, enemy_motion(stranger.senses), rng)
    search(stranger.senses, tank)


@kernel
def _move(stranger: Stranger, tank: Tank, enemy: Motion, rng: Rng) -> None:
    arena = tank.arena
    if stranger.movement == Movement.MIRROR:
        stranger.goal_x, stranger.goal_y = arena.width - enemy.x, arena.height - enemy.y
    elif length(stranger.goal_x - tank.x, stranger.goal_y - tank.y) < ARRIVAL_DISTANCE:
        least = math.inf
        for _ in range(CANDIDATES):
            heading, run = TURN * uniform(rng), stranger.leg * (0.3 + 0.7 * uniform(rng))
            x = clamp(tank.x + run * math.sin(heading), WALL_MARGIN, arena.width - WALL_MARGIN)
            y = clamp(tank.y + run * math.cos(heading), WALL_MARGIN, arena.height - WALL_MARGIN)
            # It is risky to be near the enemy, and to drive along the line to it.
            along_line = abs((x - tank.x) * enemy.out_x + (y - tank.y) * enemy.out_y)
            straightness = (along_line + 10) / (length(x - tank.x, y - tank.y) + 10)
            risk = (1 + straightness) / (length(x - enemy.x, y - enemy.y) + 1)
            if risk < least:
                stranger.goal_x, stranger.goal_y, least = x, y, risk
    dx, dy = stranger.goal_x - tank.x, stranger.goal_y - tank.y
    distance = length(dx, dy) + 1e-9
    drive_along(tank, dx / distance, dy / distance, min(distance, FULL_THROTTLE))


@kernel
def _shoot(stranger: Stranger, tank: Tank, enemy: Motion, rng: Rng) -> None:
    power = clamp(tank.energy / 10, MIN_POWER, stranger.power)
    heading = enemy.bearing
    if tank.gun_heat == 0 and tank.gun_turn_remaining == 0 and tank.energy > 2 * power:
        tank.orders.fire = power
        if stranger.gun == Gun.RANDOM:
            stranger.lead_velocity = MAX_SPEED * (2 * uniform(rng) - 1)
    elif is_gun_nearly_cold(tank):
        heading = _lead(stranger, tank, enemy, bullet_speed(power))
    tank.orders.turn_gun = relative(heading - tank.gun_heading)


@kernel
def _lead(stranger: Stranger, tank: Tank, enemy: Motion, speed: float) -> float:
    """The heading to where the bullet meets the enemy."""
    replaying = stranger.gun == Gun.PATTERN
    past = _best_match(stranger) if replaying else 0
    x, y, east, north, radius = enemy.x, enemy.y, enemy.east, enemy.north, 0.0
    while radius < length(x - tank.x, y - tank.y):
        past, radius = (past + 1) % MEMORY, radius + speed
        velocity = float(stranger.velocities[past]) if replaying else stranger.lead_velocity
        turn = float(stranger.turns[past]) if replaying else 0.0
        east, north = east + turn * north, north - turn * east
        x = clamp(x + velocity * east, HALF_TANK, tank.arena.width - HALF_TANK)
        y = clamp(y + velocity * north, HALF_TANK, tank.arena.height - HALF_TANK)
    return math.atan2(x - tank.x, y - tank.y)


@kernel
def _best_match(stranger: Stranger) -> int:
    """The tick, at least a bullet's flight ago, whose motion was most like that of now."""
    now, velocities, turns = stranger.ticks_seen - 1, stranger.velocities, stranger.turns
    best, least = 0, math.inf
    for past in range(max(now - MEMORY, 0) + 20, now - LONGEST_FLIGHT, 3):
        difference = TURN_WEIGHT * abs(turns[past % MEMORY] - turns[now % MEMORY])
        for back in COMPARED:
            difference += abs(velocities[(past - back) % MEMORY] - velocities[(now - back) % MEMORY])
        if difference <= least:
            best, least = past, difference
    return best


STRANGER = Robot(Stranger, _give_orders, _start_battle, _start_round, _sense)
