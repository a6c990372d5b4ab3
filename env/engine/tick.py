"""The order of things in a round and in a tick."""

import math

from tankq.core.jit import kernel
from tankq.core.rng import Rng, below, uniform
from tankq.core.state import clear
from tankq.env import rules
from tankq.env.engine.bullets import fire, fly_bullets, order_matters
from tankq.env.engine.driving import boxes_within, move_tank, refresh_box
from tankq.env.engine.energy import drain
from tankq.env.engine.radar import scan
from tankq.env.engine.state import MAX_BULLETS, World, withdraw_orders
from tankq.env.geometry import TURN

_RAMMING_RANGE = rules.TANK_SIZE + 4 * rules.MAX_SPEED + 1  # each may move a step, from a box a step stale


@kernel
def clear_world(world: World) -> None:
    """Its arena is all that stays of the last round."""
    arena = world.arena
    width, height, cooling_rate = arena.width, arena.height, arena.cooling_rate
    clear(world)
    for known in (arena, world.tanks[0].arena, world.tanks[1].arena):
        known.width, known.height, known.cooling_rate = width, height, cooling_rate
    for slot in range(MAX_BULLETS):
        world.flying[slot] = slot


@kernel
def start_round(world: World, rng: Rng) -> None:
    """Put both tanks at random in the world's arena."""
    clear_world(world)
    width, height, margin = world.arena.width, world.arena.height, rules.TANK_SIZE
    while boxes_within(world, rules.TANK_SIZE):
        for index in range(2):
            x = margin + uniform(rng) * (width - 2 * margin)
            y = margin + uniform(rng) * (height - 2 * margin)
            place_tank(world, index, x, y, uniform(rng) * TURN)


@kernel
def place_tank(world: World, index: int, x: float, y: float, heading: float) -> None:
    tank = world.tanks[index]
    tank.x, tank.y = x, y
    tank.heading = tank.gun_heading = tank.radar_heading = heading
    tank.east, tank.north = math.sin(heading), math.cos(heading)
    tank.energy, tank.gun_heat, tank.max_velocity = rules.START_ENERGY, rules.START_HEAT, rules.MAX_SPEED
    tank.alive = True
    withdraw_orders(tank.orders)
    refresh_box(tank, world.bodies[index])


@kernel
def play_tick(world: World, rng: Rng) -> None:
    obey_orders(world)
    resolve(world, shuffle(world, rng))


@kernel
def obey_orders(world: World) -> None:
    """The first half of a tick: orders replace the remainders they name, and guns fire."""
    for index in range(2):
        tank, orders = world.tanks[index], world.tanks[index].orders
        if tank.energy > 0 and not math.isnan(orders.ahead):
            tank.distance_remaining = orders.ahead
        if tank.energy > 0 and not math.isnan(orders.turn):
            tank.turn_remaining = orders.turn
        if not math.isnan(orders.turn_gun):
            tank.gun_turn_remaining = orders.turn_gun
        if not math.isnan(orders.turn_radar):
            tank.radar_turn_remaining = orders.turn_radar
        if not math.isnan(orders.max_velocity):
            tank.max_velocity = min(abs(orders.max_velocity), rules.MAX_SPEED)
        world.bodies[index].radar_active = orders.rescan
        tank.event_count = 0
        fire(world, index)
        withdraw_orders(orders)


@kernel
def shuffle(world: World, rng: Rng) -> int:
    """Put the bullets in a random flying order, and draw the tank that moves first.

    Either is left as it is in a tick where the order can change nothing, which is most ticks.
    """
    if order_matters(world):
        for last in range(world.bullet_count - 1, 0, -1):
            place = below(rng, last + 1)
            world.flying[place], world.flying[last] = world.flying[last], world.flying[place]
    return below(rng, 2) if boxes_within(world, _RAMMING_RANGE) else 0


@kernel
def resolve(world: World, first_mover: int) -> None:
    """The second half of a tick: bullets fly, tanks move, radars scan, and a death decides the round."""
    fly_bullets(world)
    draining = world.quiet_ticks > rules.INACTIVITY_TICKS
    for turn in range(2):
        index = first_mover ^ turn
        if world.tanks[index].alive:
            move_tank(world, index)
            if draining:
                drain(world.tanks[index])
    world.time += 1
    world.quiet_ticks += 1
    scan(world)
    decide(world)


@kernel
def decide(world: World) -> None:
    """Tell the tanks the time, and end the round if one is dead."""
    for index in range(2):
        world.tanks[index].time = world.time
        world.tanks[index].outcome = int(world.tanks[index].alive) - int(world.tanks[1 - index].alive)
        if not world.tanks[1 - index].alive:
            world.over = True
            if world.tanks[index].alive:
                world.scores[index].survival = rules.SURVIVAL_POINTS
                world.scores[index].last_survivor = rules.LAST_SURVIVOR_POINTS
