"""What passes between a `World` and `java/Puppeteer.java` at each tick, as arrays of numbers.

A frame comes from Java. It holds the time and whether a robot has crashed, then each tank with its events and
a 0, then the bullets. An answer goes back: an `Answer`, and the puppet's six orders.
"""

import math
from enum import IntEnum

from tankq.core.jit import kernel
from tankq.core.state import Array
from tankq.env import rules
from tankq.env.engine.radar import note_scan
from tankq.env.engine.state import MAX_BULLETS, Event, Score, Tank, World, add_event, withdraw_orders
from tankq.env.engine.tick import clear_world, decide

FRAME_SIZE, ANSWER_SIZE = 8192, 7
_TANK_SIZE, _EVENT_SIZE, _BULLET_SIZE = 17, 9, 6
_RADAR_HEADING = 4  # its place among a tank's numbers


class Answer(IntEnum):
    PLAY = 0  # with the orders that follow
    END_ROUND = 1
    END_BATTLE = 2


@kernel
def write_orders(world: World, answer: Array, seat: int) -> None:
    orders = world.tanks[seat].orders
    answer[0], answer[1], answer[2] = Answer.PLAY.value, orders.ahead, orders.turn
    answer[3], answer[4] = orders.turn_gun, orders.turn_radar
    answer[5], answer[6] = orders.max_velocity, orders.fire
    if not math.isnan(orders.max_velocity):
        world.tanks[seat].max_velocity = min(abs(orders.max_velocity), rules.MAX_SPEED)
    withdraw_orders(orders)


@kernel
def read_frame(world: World, frame: Array, size: int) -> bool:
    """Returns whether the round goes on. A crash ends it as a draw, so that nobody wins by one."""
    time, crashed = int(frame[0]), frame[1] > 0
    if time == 0:
        clear_world(world)
        for seat in range(2):
            world.tanks[seat].max_velocity = rules.MAX_SPEED
            withdraw_orders(world.tanks[seat].orders)
    world.time, place = time, 2
    for seat in range(2):
        radar_heading = world.tanks[seat].radar_heading if time else frame[place + _RADAR_HEADING]
        world.bodies[seat].last_radar_heading = radar_heading
        _read_tank(world.tanks[seat], world.scores[seat], frame[place : place + _TANK_SIZE])
        place += _TANK_SIZE
        while frame[place] > 0:
            _read_event(world.tanks[seat], frame[place : place + _EVENT_SIZE])
            place += _EVENT_SIZE
        place += 1
    _read_bullets(world, frame[place:size])

    for seat in range(2):
        tank, enemy = world.tanks[seat], world.tanks[1 - seat]
        if tank.scanned:
            dx, dy = enemy.x - tank.x, enemy.y - tank.y
            note_scan(tank, enemy, math.atan2(dx, dy), math.hypot(dx, dy))
    if crashed:
        world.tanks[0].alive = world.tanks[1].alive = False
    decide(world)
    return not world.over


@kernel
def _read_tank(tank: Tank, score: Score, values: Array) -> None:
    tank.x, tank.y, tank.heading, tank.gun_heading, tank.radar_heading = values[:5]
    tank.velocity, tank.energy, tank.gun_heat = values[5:8]
    tank.alive, tank.scanned, tank.event_count = values[8] > 0, False, 0
    tank.east, tank.north = math.sin(tank.heading), math.cos(tank.heading)
    score.bullet_damage, score.bullet_kill, score.ram_damage, score.ram_kill = values[9:13]
    score.dealt = score.bullet_damage + score.ram_damage * rules.RAM_DAMAGE / rules.RAM_POINTS
    tank.distance_remaining, tank.turn_remaining = values[13:15]
    tank.gun_turn_remaining, tank.radar_turn_remaining = values[15:17]


@kernel
def _read_event(tank: Tank, values: Array) -> None:
    if values[0] == Event.SCAN.value:
        tank.scanned = True
        return
    event = add_event(tank, Event.HIT_WALL)
    event.kind, event.bearing, event.energy = int(values[0]), values[1], values[2]
    event.my_fault = values[3] > 0
    event.power, event.x, event.y, event.heading, event.enemy_power = values[4:9]


@kernel
def _read_bullets(world: World, values: Array) -> None:
    world.bullet_count = min(len(values) // _BULLET_SIZE, MAX_BULLETS)
    for slot in range(world.bullet_count):
        bullet, start = world.bullets[slot], slot * _BULLET_SIZE
        owner, number, bullet.x, bullet.y, bullet.heading, bullet.power = values[start : start + _BULLET_SIZE]
        bullet.owner, bullet.id, bullet.live = int(owner), int(2 * number + owner), True
