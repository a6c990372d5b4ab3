"""The rivals: one robot built from the game's well-known techniques, which a style selects and tunes."""

import math
from enum import IntEnum

from tankq.core.jit import kernel
from tankq.core.rng import Rng, uniform
from tankq.core.state import Record, clear
from tankq.env import rules
from tankq.env.engine.state import Tank
from tankq.env.geometry import clamp
from tankq.env.opponents.patterns import Patterns, note_motion, pattern_factor
from tankq.env.opponents.surfing import safest_way
from tankq.env.robot.senses.incoming import soonest_wave, start_incoming, watch_enemy_fire
from tankq.env.robot.senses.outgoing import (
    USUAL_POWER,
    best_rated_aim,
    send_wave,
    start_outgoing,
    watch_own_waves,
)
from tankq.env.robot.senses.state import AIM_COUNT, Aim, Incoming, Outgoing, Senses
from tankq.env.robot.senses.tracking import enemy_motion, is_gun_nearly_cold, my_motion, start_senses, track
from tankq.env.robot.steering import FULL_THROTTLE, drive_along, lock_radar, orbit, search, shoot

POINT_BLANK = 150.0
# Besides an Aim, a style's `aim` can be the best of the virtual guns, or a pattern matcher.
BEST_RATED, PATTERN = AIM_COUNT, AIM_COUNT + 1


class Movement(IntEnum):
    RAM = 0  # drives at where the enemy is heading
    ORBIT = 1  # reverses at random, every `leg` ticks on average
    WANDER = 2  # picks a way and a speed at random, for a random part of `leg` bullet flights
    SURF = 3  # goes where the enemy's waves have been safest
    OSCILLATE = 4  # reverses every `leg` ticks exactly
    STOP_AND_GO = 5  # moves for `leg` ticks after each enemy shot


class Tactics(Record):
    movement: int
    distance: float  # that it tries to keep
    leg: float  # how long it drives one way: see Movement
    flatten: float  # the flattener's weight: how much a surfer avoids the guess factors it has often been at
    aim: int
    power: float
    scatter: float  # the largest random error of an aim, in guess factors
    thrift: float  # the energy below which shots weaken


class Intent(Record):
    way: float  # 1 for clockwise
    moving: bool
    leg_end: float  # a time
    aim_error: float  # of the next shot


class Rival(Record):
    style: Tactics
    intent: Intent
    senses: Senses
    patterns: Patterns
    outgoing: Outgoing
    incoming: Incoming


@kernel
def start_rival(rival: Rival, tank: Tank) -> None:
    clear(rival.intent)
    start_senses(rival.senses, tank)
    start_outgoing(rival.outgoing)
    start_incoming(rival.incoming)


@kernel
def sense_as_rival(rival: Rival, tank: Tank) -> None:
    track(rival.senses, tank)
    watch_own_waves(rival.senses, rival.outgoing)
    if rival.style.movement == Movement.SURF:
        watch_enemy_fire(rival.senses, rival.incoming, tank)


@kernel
def run_rival(rival: Rival, tank: Tank, rng: Rng) -> None:
    lock_radar(rival.senses, tank)
    if rival.senses.found:
        _move(rival, tank, rng)
        _aim_or_fire(rival, tank, rng)
    else:
        rival.intent.way, rival.intent.moving = 1.0 if uniform(rng) < 0.5 else -1.0, True
    search(rival.senses, tank)


@kernel
def _move(rival: Rival, tank: Tank, rng: Rng) -> None:
    style, intent, senses = rival.style, rival.intent, rival.senses
    me, enemy = my_motion(senses), enemy_motion(senses)
    if style.movement == Movement.RAM:
        lead = math.asin(clamp(enemy.lateral / rules.MAX_SPEED, -1.0, 1.0)) * min(me.distance / 400, 0.6)
        drive_along(tank, math.sin(enemy.bearing + lead), math.cos(enemy.bearing + lead), FULL_THROTTLE)
    else:
        # The share of its speed that leads away from the enemy. It flees steeply only from close by.
        outward = clamp(1.5 * (1 - me.distance / style.distance), -0.35, 0.85)
        outward = min(outward, max(0.35, POINT_BLANK / me.distance))
        if style.movement == Movement.SURF:
            _surf(rival, outward)
        else:
            _pick_leg(style, intent, senses, tank, rng)
        orbit(tank, me, intent.way, outward, intent.moving)


@kernel
def _aim_or_fire(rival: Rival, tank: Tank, rng: Rng) -> None:
    style, senses, outgoing, enemy = rival.style, rival.senses, rival.outgoing, enemy_motion(rival.senses)
    power = max(style.power * min(tank.energy / style.thrift, 1.0), rules.MIN_POWER)
    power = rules.MAX_POWER if enemy.distance < POINT_BLANK else power
    aim, offset = style.aim, rival.intent.aim_error
    if style.aim == BEST_RATED:
        aim = best_rated_aim(outgoing)
    elif style.aim == PATTERN:
        note_motion(rival.patterns, enemy)
        aim = Aim.HEAD_ON.value
        offset += pattern_factor(rival.patterns, enemy, power) if is_gun_nearly_cold(tank) else 0.0
    fired = shoot(senses, outgoing, tank, aim, power, offset, 0.0)
    if fired > 0:
        rival.intent.aim_error = style.scatter * (2 * uniform(rng) - 1)
    if Aim.HABIT <= style.aim <= BEST_RATED:  # the guns that learn from waves
        send_wave(senses, outgoing, tank, style.aim == BEST_RATED)


@kernel
def _surf(rival: Rival, outward: float) -> None:
    intent, senses, waves = rival.intent, rival.senses, rival.incoming.waves
    if senses.time % 2 == 0:  # thinking every tick is no stronger
        slot, ticks = soonest_wave(senses, waves, 0.0)
        way = intent.way if ticks < 0 else safest_way(senses, waves.ring[slot], outward, rival.style.flatten)
        intent.moving = way != 0
        if intent.moving:
            intent.way = way


@kernel
def _pick_leg(style: Tactics, intent: Intent, senses: Senses, tank: Tank, rng: Rng) -> None:
    if style.movement == Movement.STOP_AND_GO:
        if senses.enemy_shot > 0:
            intent.leg_end = senses.time + style.leg
            intent.way = -intent.way if uniform(rng) < 0.25 else intent.way
        intent.moving = senses.time < intent.leg_end or my_motion(senses).distance < 2 * POINT_BLANK
    elif senses.time >= intent.leg_end:
        leg = style.leg
        if style.movement == Movement.ORBIT:
            leg *= -math.log(1 - uniform(rng))
        elif style.movement == Movement.WANDER:
            leg *= uniform(rng) * my_motion(senses).distance / rules.bullet_speed(USUAL_POWER)
            tank.orders.max_velocity = min(2 + 24 * uniform(rng), rules.MAX_SPEED)
        if style.movement != Movement.WANDER or uniform(rng) < 0.6:
            intent.way = -intent.way
        intent.leg_end = senses.time + leg
