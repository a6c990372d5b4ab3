"""One tank as a shooter: its waves in the air, and its hit rate. The robot keeps one for each side."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.robot.duel.neighbours import log_wave
from tankq.env.robot.duel.targeting import Targeting
from tankq.env.robot.duel.virtual_guns import Method
from tankq.env.robot.duel.waves import Shot, Wave, arrival_time, covered_factors
from tankq.env.robot.senses.state import Motion
from tankq.env.rules import bullet_damage

MAX_SHOTS, MAX_VIRTUAL_WAVES = 24, 32
ODOMETER_TICKS = 32
HIT_RATE_MEMORY = 0.998  # with each shot
PRIOR_HITS, PRIOR_SHOTS = 2, 20  # so that a hit rate starts at a tenth
MAX_MISMATCH = 3.0  # in ticks, between a bullet and the wave that it is taken to be on


class Waves(Record):
    """What lasts for a round. Waves are numbered, and those from `first` up to `count` are in the air."""

    shots: Annotated[Sequence[Shot], MAX_SHOTS]  # a ring
    first_shot: int
    shot_count: int
    virtual: Annotated[Sequence[Wave], MAX_VIRTUAL_WAVES]  # a ring
    first_virtual: int
    virtual_count: int
    last_shot_time: int
    # Of the target, for the waves' attributes.
    last_factor: float  # on the last shot that reached it, with clockwise positive
    direction: float
    reversal_time: int
    odometer: Annotated[NDArray[np.float64], ODOMETER_TICKS]  # how far clockwise it had come, by tick
    # By how much the hits since the last reward exceeded what was expected of those shots.
    lucky_damage: float
    lucky_power: float


class Shooter(Record):
    waves: Waves
    targeting: Targeting
    last_power: float
    shots: float  # these three are sums over the battle, in which older shots count less
    hits: float
    expected_hits: float


@kernel
def get_shot(waves: Waves, number: int) -> Shot:
    return waves.shots[number % MAX_SHOTS]


@kernel
def find_shot(waves: Waves, x: float, y: float, power: float, time: int) -> int:
    """The number of the shot whose bullet ended at (x, y) in this tick, or −1."""
    found, least = -1, MAX_MISMATCH
    for number in range(waves.first_shot, waves.shot_count):
        shot = get_shot(waves, number)
        mismatch = abs(arrival_time(shot.wave, x, y) + 0.5 - time) + 2 * abs(shot.wave.power - power)
        if shot.flying and mismatch < least:
            found, least = number, mismatch
    return found


@kernel
def break_virtual_waves(shooter: Shooter, target: Motion, time: int) -> None:
    """Log the target's guess factor on each virtual wave that has reached it."""
    waves = shooter.waves
    while waves.first_virtual < waves.virtual_count:
        wave = waves.virtual[waves.first_virtual % MAX_VIRTUAL_WAVES]
        ticks_ago = time - arrival_time(wave, target.x, target.y)
        if ticks_ago < 0:
            return
        low, high = _covered(wave, target, ticks_ago)
        log_wave(shooter.targeting.logs[Method.ALL_VISITS.value], wave, (low + high) / 2)
        waves.first_virtual += 1


@kernel
def break_shot(shooter: Shooter, shot: Shot, target: Motion, ticks_ago: float) -> None:
    """Log the target's guess factor on a shot that has reached it."""
    wave, logs = shot.wave, shooter.targeting.logs
    wave.broken = True
    shot.low, shot.high = _covered(wave, target, ticks_ago)
    factor = (shot.low + shot.high) / 2
    log_wave(logs[Method.ALL_VISITS.value], wave, factor)
    log_wave(logs[Method.REAL_VISITS.value], wave, factor)
    shooter.waves.last_factor = factor * math.copysign(1.0, wave.max_escape)


@kernel
def _covered(wave: Wave, target: Motion, ticks_ago: float) -> tuple[float, float]:
    dx, dy = target.velocity * target.east, target.velocity * target.north
    back = min(ticks_ago, 1.0)
    return covered_factors(wave, target.x - back * dx, target.y - back * dy, dx, dy)


@kernel
def end_shot(shooter: Shooter, shot: Shot, hit: bool) -> None:
    shot.flying = False
    hits = 1.0 if hit else 0.0
    luck = hits - shot.hit_chance
    shooter.waves.lucky_damage += luck * bullet_damage(shot.wave.power)
    shooter.waves.lucky_power += luck * shot.wave.power
    shooter.shots = HIT_RATE_MEMORY * shooter.shots + 1
    shooter.hits = HIT_RATE_MEMORY * shooter.hits + hits
    shooter.expected_hits = HIT_RATE_MEMORY * shooter.expected_hits + shot.raw_hit_chance


@kernel
def drop_finished_shots(waves: Waves) -> None:
    while waves.first_shot < waves.shot_count:
        shot = get_shot(waves, waves.first_shot)
        if shot.flying or not shot.wave.broken:
            return
        waves.first_shot += 1


@kernel
def hit_rate(shooter: Shooter) -> float:
    return (shooter.hits + PRIOR_HITS) / (shooter.shots + PRIOR_SHOTS)


@kernel
def calibration(shooter: Shooter) -> float:
    """The hits that came for each one predicted. Three more of each keep it near 1 at first."""
    return (shooter.hits + 3) / (shooter.expected_hits + 3)
