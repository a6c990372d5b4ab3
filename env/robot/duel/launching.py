"""Launching a wave, ours or the enemy's, and measuring its attributes."""

import math

from tankq.core.jit import kernel
from tankq.env.engine.state import Arena
from tankq.env.geometry import clamp, length
from tankq.env.robot.duel.attributes import MAX_LEVEL, Attribute
from tankq.env.robot.duel.bins import fill
from tankq.env.robot.duel.shooter import (
    MAX_SHOTS,
    MAX_VIRTUAL_WAVES,
    ODOMETER_TICKS,
    Shooter,
    Waves,
    get_shot,
)
from tankq.env.robot.duel.waves import NEVER, Shot, Wave, arrival_time, factor_at
from tankq.env.robot.senses.state import Motion
from tankq.env.robot.senses.waves import meeting_place
from tankq.env.rules import HALF_TANK, MAX_SPEED, bullet_speed

MEAN_HALF_WIDTH = 1.3 * HALF_TANK  # of a square hit box, over the angles that it is seen from
SHORT_TICKS, LONG_TICKS = 8, 22  # over which the target's travel is measured
RELOAD_TICKS = 14  # between shots of the usual power
MIN_REACH = 0.1  # in guess factors


@kernel
def prepare_shot(
    waves: Waves, x: float, y: float, time: int, power: float, target: Motion, arena: Arena
) -> Shot:
    """Set up the next shot, from (x, y) at the target as it was a tick before. `add_shot` makes it count."""
    waves.first_shot = max(waves.first_shot, waves.shot_count + 1 - MAX_SHOTS)
    shot = get_shot(waves, waves.shot_count)
    wave = shot.wave
    launch(wave, x, y, time, power, target)
    _measure_attributes(waves, wave, target, time - 1, arena)
    shot.flying, shot.end_time, shot.hit_chance = True, NEVER, 0.0
    fill(shot.shadow, 0.0)
    lead_x, lead_y = meeting_place(arena, x, y, wave.speed, target, 0.0)
    shot.linear = factor_at(wave, lead_x, lead_y)
    lead_x, lead_y = meeting_place(arena, x, y, wave.speed, target, target.turning)
    shot.circular = factor_at(wave, lead_x, lead_y)
    return shot


@kernel
def add_shot(shooter: Shooter, shot: Shot) -> None:
    shooter.waves.shot_count += 1
    shooter.waves.last_shot_time, shooter.last_power = shot.wave.time, shot.wave.power


@kernel
def add_virtual_wave(shooter: Shooter, source: Motion, target: Motion, time: int, arena: Arena) -> None:
    """Launch a wave without a bullet, at the target as it was a tick before."""
    waves = shooter.waves
    waves.first_virtual = max(waves.first_virtual, waves.virtual_count + 1 - MAX_VIRTUAL_WAVES)
    wave = waves.virtual[waves.virtual_count % MAX_VIRTUAL_WAVES]
    waves.virtual_count += 1
    launch(wave, source.x, source.y, time, shooter.last_power, target)
    _measure_attributes(waves, wave, target, time - 1, arena)
    since = time - waves.last_shot_time
    _set(wave, Attribute.VIRTUALITY, min(since, abs(RELOAD_TICKS - since)) / (RELOAD_TICKS / 2))


@kernel
def launch(wave: Wave, x: float, y: float, time: int, power: float, target: Motion) -> None:
    wave.x, wave.y, wave.time, wave.power, wave.speed = x, y, time, power, bullet_speed(power)
    distance = max(length(target.x - x, target.y - y), 1.0)
    wave.east, wave.north = (target.x - x) / distance, (target.y - y) / distance
    wave.max_escape = target.direction * MAX_SPEED / wave.speed
    wave.half_width = MEAN_HALF_WIDTH / (distance * abs(wave.max_escape))
    wave.broken = False


@kernel
def track_target(waves: Waves, target: Motion, time: int) -> None:
    """Keep the history that the attributes need. Call it at every tick."""
    waves.odometer[time % ODOMETER_TICKS] = waves.odometer[(time - 1) % ODOMETER_TICKS] + target.lateral
    if target.direction != waves.direction:
        waves.direction, waves.reversal_time = target.direction, time


@kernel
def _measure_attributes(waves: Waves, wave: Wave, target: Motion, time: int, arena: Arena) -> None:
    """Each attribute is scaled to lie from 0 to 1. `time` is that of the target's motion."""
    flight = target.distance / wave.speed
    wave.reach_ahead, wave.reach_behind = _reach(wave, target, 1.0, arena), _reach(wave, target, -1.0, arena)
    _set(wave, Attribute.FLIGHT_TIME, flight / 60)
    _set(wave, Attribute.LATERAL_SPEED, abs(target.lateral) / MAX_SPEED)
    _set(wave, Attribute.SPEED, abs(target.velocity) / MAX_SPEED)
    _set(wave, Attribute.ADVANCING_VELOCITY, 0.5 + target.advancing / (2 * MAX_SPEED))
    _set(wave, Attribute.ACCELERATION, 0.5 + target.acceleration / 2)
    _set(wave, Attribute.WALL_AHEAD, wave.reach_ahead)
    _set(wave, Attribute.WALL_BEHIND, wave.reach_behind)
    _set(wave, Attribute.SINCE_REVERSAL, flight / (flight + 2 * max(time - waves.reversal_time, 0)))
    _set(wave, Attribute.SINCE_BRAKING, flight / (flight + 2 * target.since_braking))
    for attribute, ticks in ((Attribute.SHORT_TRAVEL, SHORT_TICKS), (Attribute.LONG_TRAVEL, LONG_TICKS)):
        travel = waves.odometer[time % ODOMETER_TICKS] - waves.odometer[(time - ticks) % ODOMETER_TICKS]
        _set(wave, attribute, 0.5 + target.direction * travel / (2 * MAX_SPEED * ticks))
    _set(wave, Attribute.VIRTUALITY, 0.0)
    _set(wave, Attribute.LAST_FACTOR, 0.5 + waves.last_factor * target.direction / 2)

    next_factor, next_due = 0.0, 30.0  # if no earlier shot reaches the target sooner than this
    for number in range(waves.first_shot, waves.shot_count):
        other = get_shot(waves, number).wave
        due = arrival_time(other, target.x, target.y) - time
        if 0 < due < next_due and other.time < wave.time:
            next_factor = factor_at(other, target.x, target.y) * math.copysign(1.0, other.max_escape)
            next_due = due
    _set(wave, Attribute.NEXT_WAVE_FACTOR, 0.5 + next_factor * target.direction / 2)
    _set(wave, Attribute.NEXT_WAVE_TIME, next_due / 16)


@kernel
def _set(wave: Wave, attribute: Attribute, value: float) -> None:
    wave.attributes[attribute.value] = int(clamp(value, 0.0, 1.0) * MAX_LEVEL)


@kernel
def _reach(wave: Wave, target: Motion, way: float, arena: Arena) -> float:
    """The size of the furthest guess factor that the target can get to: ahead if `way` is 1, or behind."""
    speed = way * abs(target.lateral)
    # The distance that it loses by not being at full speed that way already.
    if speed >= 0:
        lost = (MAX_SPEED - speed) ** 2 / 2
    else:
        lost = MAX_SPEED**2 / 2 - speed * (MAX_SPEED - speed / 2) / 2
    clockwise, x, y = way * target.direction, target.x, target.y
    for _ in range(2):  # the bullet's flight depends on where it ends, so the first answer is refined
        ticks = length(x - wave.x, y - wave.y) / wave.speed
        travel = max(MAX_SPEED * ticks - lost, 0.0) * clockwise
        x = clamp(target.x + travel * wave.north, HALF_TANK, arena.width - HALF_TANK)
        y = clamp(target.y - travel * wave.east, HALF_TANK, arena.height - HALF_TANK)
    return max(way * factor_at(wave, x, y), MIN_REACH)
