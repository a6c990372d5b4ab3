"""The `strangers`, whose guns and movements know nothing of waves or guess factors."""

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
CANDIDATES = 12  # places tried for the next leg
MARGIN = 40.0


class Gait(IntEnum):
    LEAST_RISK = 0  # hops to the least risky of some random places
    MIRROR = 1  # keeps opposite the enemy across the middle of the field


class Sights(IntEnum):
    REPLAY = 0  # finds when the enemy last drove like this, and plays what followed forward from here
    AVERAGED = 1  # leads by the enemy's mean velocity of late
    SCATTERED = 2  # leads by a random velocity


class Stranger(Record):
    gait: int
    sights: int
    power: float
    leg: float
    goal_x: float
    goal_y: float
    guess: float  # the velocity that it leads by
    senses: Senses
    count: int
    velocities: Annotated[NDArray[np.float32], MEMORY]
    turns: Annotated[NDArray[np.float32], MEMORY]


def _start_battle(stranger: Stranger, generator: np.random.Generator) -> None:
    stranger.gait = generator.choice(len(Gait), p=(0.75, 0.25))
    stranger.sights = generator.choice(len(Sights), p=(0.6, 0.15, 0.25))
    stranger.power, stranger.leg = generator.uniform(1, 2.5), generator.uniform(100, 300)


@kernel
def _start_round(stranger: Stranger, tank: Tank) -> None:
    start_senses(stranger.senses, tank)
    stranger.goal_x, stranger.goal_y = tank.x, tank.y


@kernel
def _sense(stranger: Stranger, tank: Tank) -> None:
    track(stranger.senses, tank)
    enemy, slot = enemy_motion(stranger.senses), stranger.count % MEMORY
    stranger.velocities[slot], stranger.turns[slot] = enemy.velocity, enemy.turning
    stranger.count += 1
    if stranger.sights == Sights.AVERAGED:
        stranger.guess += (enemy.velocity - stranger.guess) / 15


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
    if stranger.gait == Gait.MIRROR:
        stranger.goal_x, stranger.goal_y = arena.width - enemy.x, arena.height - enemy.y
    elif length(stranger.goal_x - tank.x, stranger.goal_y - tank.y) < MARGIN / 2:
        least = math.inf
        for _ in range(CANDIDATES):
            heading, run = TURN * uniform(rng), stranger.leg * (0.3 + 0.7 * uniform(rng))
            x = clamp(tank.x + run * math.sin(heading), MARGIN, arena.width - MARGIN)
            y = clamp(tank.y + run * math.cos(heading), MARGIN, arena.height - MARGIN)
            head_on = abs((x - tank.x) * enemy.out_x + (y - tank.y) * enemy.out_y)
            risk = (1 + (head_on + 10) / (length(x - tank.x, y - tank.y) + 10)) / (
                length(x - enemy.x, y - enemy.y) + 1
            )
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
        if stranger.sights == Sights.SCATTERED:
            stranger.guess = MAX_SPEED * (2 * uniform(rng) - 1)
    elif is_gun_nearly_cold(tank):
        heading = _lead(stranger, tank, enemy, bullet_speed(power))
    tank.orders.turn_gun = relative(heading - tank.gun_heading)


@kernel
def _lead(stranger: Stranger, tank: Tank, enemy: Motion, speed: float) -> float:
    """The heading to where the bullet meets the enemy."""
    replaying = stranger.sights == Sights.REPLAY
    past = _most_alike(stranger) if replaying else 0
    x, y, east, north, radius = enemy.x, enemy.y, enemy.east, enemy.north, 0.0
    while radius < length(x - tank.x, y - tank.y):
        past, radius = (past + 1) % MEMORY, radius + speed
        velocity = float(stranger.velocities[past]) if replaying else stranger.guess
        turn = float(stranger.turns[past]) if replaying else 0.0
        east, north = east + turn * north, north - turn * east
        x = clamp(x + velocity * east, HALF_TANK, tank.arena.width - HALF_TANK)
        y = clamp(y + velocity * north, HALF_TANK, tank.arena.height - HALF_TANK)
    return math.atan2(x - tank.x, y - tank.y)


@kernel
def _most_alike(stranger: Stranger) -> int:
    """The tick, at least a bullet's flight ago, whose motion was most like that of now."""
    now, velocities, turns = stranger.count - 1, stranger.velocities, stranger.turns
    best, least = 0, math.inf
    for past in range(max(now - MEMORY, 0) + 20, now - 60, 3):
        unlike = 30.0 * abs(turns[past % MEMORY] - turns[now % MEMORY])
        for back in COMPARED:
            unlike += abs(velocities[(past - back) % MEMORY] - velocities[(now - back) % MEMORY])
        if unlike <= least:
            best, least = past, unlike
    return best


STRANGER = Robot(Stranger, _give_orders, _start_battle, _start_round, _sense)
