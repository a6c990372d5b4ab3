"""The rivals: one robot built from the game's well-known techniques, which a style selects and tunes."""

import math
from enum import IntEnum

from tankq.core.jit import kernel
from tankq.core.rng import uniform
from tankq.core.state import AnyRecord, record
from tankq.env import rules
from tankq.env.geometry import clamp
from tankq.env.opponents.patterns import note_motion, pattern_factor
from tankq.env.opponents.surfing import safest_way
from tankq.env.robot.senses.incoming import soonest_wave
from tankq.env.robot.senses.outgoing import USUAL_POWER, best_rated_aim, send_wave
from tankq.env.robot.senses.state import AIM_COUNT, Aim
from tankq.env.robot.senses.tracking import enemy_motion, my_motion
from tankq.env.robot.steering import AIMING_HEAT, FULL_THROTTLE, drive_along, orbit, shoot

POINT_BLANK = 150.0
BEST_RATED, PATTERN = AIM_COUNT, AIM_COUNT + 1  # two more guns that a style's `aim` can name


class Movement(IntEnum):
    RAM = 0  # drives at where the enemy is heading
    ORBIT = 1  # reverses at random, every `leg` ticks on average
    WANDER = 2  # picks a way and a speed at random, for a random part of `leg` bullet flights
    SURF = 3  # goes where the enemy's waves have been safest
    OSCILLATE = 4  # reverses every `leg` ticks exactly
    STOP_AND_GO = 5  # moves for `leg` ticks after each enemy shot


# `scatter` is the largest random error of an aim, in guess factors. `thrift` is the energy below which shots
# weaken. `flatten` is how much a surfer shuns the places it has often been.
STYLE = record(
    movement=int,
    distance=float,
    leg=float,
    flatten=float,
    aim=int,
    power=float,
    scatter=float,
    thrift=float,
)
INTENT = record(way=float, moving=bool, leg_end=float, waves_seen=int, aim_error=float)


@kernel
def run_rival(seat: AnyRecord, tank: AnyRecord, rng: AnyRecord) -> None:
    """Give this tick's orders."""
    style, intent, senses = seat.style, seat.intent, seat.senses
    if not senses.found:
        intent.way, intent.moving = 1.0 if uniform(rng) < 0.5 else -1.0, True
        return
    me, enemy = my_motion(senses), enemy_motion(senses)
    if style.movement == Movement.RAM:
        lead = math.asin(clamp(enemy.lateral / rules.MAX_SPEED, -1.0, 1.0)) * min(me.distance / 400, 0.6)
        drive_along(tank, math.sin(enemy.bearing + lead), math.cos(enemy.bearing + lead), FULL_THROTTLE)
    else:
        outward = clamp(1.5 * (1 - me.distance / style.distance), -0.35, 0.85)
        outward = min(outward, max(0.35, POINT_BLANK / me.distance))
        if style.movement == Movement.SURF:
            _surf(style, intent, senses, outward)
        else:
            _pick_leg(style, intent, senses, tank, rng)
        orbit(tank, me, intent.way, outward, intent.moving)
    _work_gun(seat, tank, rng)


@kernel
def _work_gun(seat: AnyRecord, tank: AnyRecord, rng: AnyRecord) -> None:
    style, senses, memory, enemy = seat.style, seat.senses, seat.memory, enemy_motion(seat.senses)
    power = max(style.power * min(tank.energy / style.thrift, 1.0), rules.MIN_POWER)
    power = rules.MAX_POWER if enemy.distance < POINT_BLANK else power
    aim, offset = style.aim, seat.intent.aim_error
    if style.aim == BEST_RATED:
        aim = best_rated_aim(memory)
    elif style.aim == PATTERN:
        note_motion(seat.patterns, enemy)
        aim = Aim.HEAD_ON.value
        offset += pattern_factor(seat.patterns, enemy, power) if tank.gun_heat < AIMING_HEAT else 0.0
    fired = shoot(senses, memory, tank, aim, power, offset, 0.0)
    if fired > 0:
        seat.intent.aim_error = style.scatter * (2 * uniform(rng) - 1)
    if Aim.HABIT <= style.aim <= BEST_RATED:
        send_wave(senses, memory, fired, style.aim == BEST_RATED)


@kernel
def _surf(style: AnyRecord, intent: AnyRecord, senses: AnyRecord, outward: float) -> None:
    if senses.time % 2 == 0:  # thinking every tick is no stronger
        slot, ticks = soonest_wave(senses, 0.0)
        wave = senses.incoming.ring[slot]
        way = (
            intent.way
            if ticks < 0
            else safest_way(wave, my_motion(senses), senses.time, outward, style.flatten)
        )
        intent.way, intent.moving = intent.way if way == 0 else way, way != 0


@kernel
def _pick_leg(
    style: AnyRecord, intent: AnyRecord, senses: AnyRecord, tank: AnyRecord, rng: AnyRecord
) -> None:
    if style.movement == Movement.STOP_AND_GO:
        if senses.incoming.launched > intent.waves_seen:
            intent.waves_seen, intent.leg_end = senses.incoming.launched, senses.time + style.leg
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
