"""One tank's fire at the other: the waves in the air, and what they teach. Both directions work alike."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.engine.state import Arena
from tankq.env.geometry import clamp, length
from tankq.env.robot.duel.cases import remember
from tankq.env.robot.duel.forecast import Forecaster, Shot, Source
from tankq.env.robot.duel.profiles import fill
from tankq.env.robot.duel.traits import TRAIT_LEVELS, Trait
from tankq.env.robot.duel.waves import Wave, arrival, exposure, factor_at, launch
from tankq.env.robot.senses.state import Motion
from tankq.env.robot.senses.waves import meeting_place
from tankq.env.rules import HALF_TANK, MAX_SPEED, bullet_damage

MAX_SHOTS, MAX_BLANKS, TRAIL = 24, 32, 32
BLANK_INTERVAL = 3  # ticks between waves without a bullet, which learn the target's habits more quickly
SHORT_RUN, LONG_RUN = 8, 22  # ticks
NEVER = 10**9
FADING = 0.998  # of the hit rates, with each shot


class Volley(Record):
    """What lasts for a round. Each ring holds the waves numbered from its `first` up to its count."""

    shots: Annotated[Sequence[Shot], MAX_SHOTS]
    first_shot: int
    shot_count: int
    blanks: Annotated[Sequence[Wave], MAX_BLANKS]
    first_blank: int
    blank_count: int
    last_time: int  # of a shot
    last_factor: float  # clockwise
    reversal_time: int  # of the target
    direction: float
    odometer: Annotated[NDArray[np.float64], TRAIL]  # how far clockwise the target had come, by tick
    lucky_damage: float  # beyond what was expected, since the last reward
    lucky_power: float


class Barrage(Record):
    volley: Volley
    forecaster: Forecaster
    power: float  # of the last shot
    shots: float  # these three are fading sums
    hits: float
    expected_hits: float


@kernel
def note_motion(volley: Volley, target: Motion, time: int) -> None:
    volley.odometer[time % TRAIL] = volley.odometer[(time - 1) % TRAIL] + target.lateral
    if target.direction != volley.direction:
        volley.direction, volley.reversal_time = target.direction, time


@kernel
def describe(volley: Volley, wave: Wave, target: Motion, time: int, arena: Arena) -> None:
    """Fill in the situation of a wave just launched, from the target as it was at this time."""
    flight = target.distance / wave.speed
    wave.ahead, wave.behind = _reach(wave, target, 1.0, arena), _reach(wave, target, -1.0, arena)
    _put(wave, Trait.FLIGHT, flight / 60)
    _put(wave, Trait.LATERAL, abs(target.lateral) / MAX_SPEED)
    _put(wave, Trait.SPEED, abs(target.velocity) / MAX_SPEED)
    _put(wave, Trait.ADVANCING, 0.5 + target.advancing / (2 * MAX_SPEED))
    _put(wave, Trait.ACCELERATION, 0.5 + target.acceleration / 2)
    _put(wave, Trait.AHEAD, wave.ahead)
    _put(wave, Trait.BEHIND, wave.behind)
    _put(wave, Trait.SINCE_REVERSAL, flight / (flight + 2 * max(time - volley.reversal_time, 0)))
    _put(wave, Trait.SINCE_BRAKING, flight / (flight + 2 * target.since_braking))
    for trait, ticks in ((Trait.SHORT_RUN, SHORT_RUN), (Trait.LONG_RUN, LONG_RUN)):
        run = volley.odometer[time % TRAIL] - volley.odometer[(time - ticks) % TRAIL]
        _put(wave, trait, 0.5 + target.direction * run / (2 * MAX_SPEED * ticks))
    _put(wave, Trait.SINCE_SHOT, 0.0)
    _put(wave, Trait.LAST_FACTOR, 0.5 + volley.last_factor * target.direction / 2)
    place, ticks_left = 0.0, 30.0
    for number in range(volley.first_shot, volley.shot_count):
        other = volley.shots[number % MAX_SHOTS].wave
        due = arrival(other, target.x, target.y) - time
        if 0 < due < ticks_left and other.time < wave.time:
            place, ticks_left = factor_at(other, target.x, target.y) * math.copysign(1.0, other.escape), due
    _put(wave, Trait.WAVE_PLACE, 0.5 + place * target.direction / 2)
    _put(wave, Trait.WAVE_URGENCY, ticks_left / 16)


@kernel
def _put(wave: Wave, trait: Trait, share: float) -> None:
    wave.traits[trait.value] = int(clamp(share, 0.0, 1.0) * TRAIT_LEVELS)


@kernel
def _reach(wave: Wave, target: Motion, way: float, arena: Arena) -> float:
    """The size of the furthest guess factor that the target can get to: ahead if `way` is 1, or behind."""
    speed = way * abs(target.lateral)
    lost = (
        (MAX_SPEED - speed) ** 2 / 2 if speed >= 0 else MAX_SPEED**2 / 2 - speed * (MAX_SPEED - speed / 2) / 2
    )
    clockwise, x, y = way * target.direction, target.x, target.y
    for _ in range(2):
        ticks = length(x - wave.x, y - wave.y) / wave.speed
        run = max(MAX_SPEED * ticks - lost, 0.0) * clockwise
        x = clamp(target.x + run * wave.north, HALF_TANK, arena.width - HALF_TANK)
        y = clamp(target.y - run * wave.east, HALF_TANK, arena.height - HALF_TANK)
    return max(way * factor_at(wave, x, y), 0.1)


@kernel
def send_blank(barrage: Barrage, shooter: Motion, target: Motion, time: int, arena: Arena) -> None:
    """A wave without a bullet, from where the shooter is now at the target as it was a tick ago."""
    volley = barrage.volley
    volley.first_blank = max(volley.first_blank, volley.blank_count + 1 - MAX_BLANKS)
    wave = volley.blanks[volley.blank_count % MAX_BLANKS]
    volley.blank_count += 1
    launch(wave, shooter.x, shooter.y, time, barrage.power, target)
    describe(volley, wave, target, time - 1, arena)
    since = time - volley.last_time
    _put(wave, Trait.SINCE_SHOT, min(since, abs(14 - since)) / 7)


@kernel
def prepare_shot(
    volley: Volley, x: float, y: float, time: int, power: float, target: Motion, arena: Arena
) -> Shot:
    """Lay out the next shot, from (x, y) at the target as it was a tick before. `add_shot` makes it count."""
    volley.first_shot = max(volley.first_shot, volley.shot_count + 1 - MAX_SHOTS)
    shot = volley.shots[volley.shot_count % MAX_SHOTS]
    wave = shot.wave
    launch(wave, x, y, time, power, target)
    describe(volley, wave, target, time - 1, arena)
    shot.flying, shot.end_time, shot.chance = True, NEVER, 0.0
    fill(shot.shade, 0.0)
    lead_x, lead_y = meeting_place(arena, x, y, wave.speed, target, 0.0)
    shot.linear = factor_at(wave, lead_x, lead_y)
    lead_x, lead_y = meeting_place(arena, x, y, wave.speed, target, target.turning)
    shot.circular = factor_at(wave, lead_x, lead_y)
    return shot


@kernel
def add_shot(barrage: Barrage, shot: Shot) -> None:
    barrage.volley.shot_count += 1
    barrage.volley.last_time, barrage.power = shot.wave.time, shot.wave.power


@kernel
def find_shot(volley: Volley, x: float, y: float, power: float, time: int) -> int:
    """The number of the shot whose bullet ended at (x, y) in this tick, or −1."""
    found, least = -1, 3.0
    for number in range(volley.first_shot, volley.shot_count):
        shot = volley.shots[number % MAX_SHOTS]
        lag = abs(arrival(shot.wave, x, y) + 0.5 - time) + 2 * abs(shot.wave.power - power)
        if shot.flying and lag < least:
            found, least = number, lag
    return found


@kernel
def follow_blanks(barrage: Barrage, target: Motion, time: int) -> None:
    volley = barrage.volley
    while volley.first_blank < volley.blank_count:
        wave = volley.blanks[volley.first_blank % MAX_BLANKS]
        late = time - arrival(wave, target.x, target.y)
        if late < 0:
            return
        low, high = _covered(wave, target, late)
        remember(barrage.forecaster.cases[Source.VISITS.value], wave, (low + high) / 2)
        volley.first_blank += 1


@kernel
def note_meeting(barrage: Barrage, shot: Shot, target: Motion, late: float) -> None:
    """Remember where the target was when a shot met it, this many ticks ago."""
    wave, cases = shot.wave, barrage.forecaster.cases
    wave.met = True
    shot.low, shot.high = _covered(wave, target, late)
    factor = (shot.low + shot.high) / 2
    remember(cases[Source.VISITS.value], wave, factor)
    remember(cases[Source.DODGES.value], wave, factor)
    barrage.volley.last_factor = factor * math.copysign(1.0, wave.escape)


@kernel
def _covered(wave: Wave, target: Motion, late: float) -> tuple[float, float]:
    dx, dy = target.velocity * target.east, target.velocity * target.north
    back = min(late, 1.0)
    return exposure(wave, target.x - back * dx, target.y - back * dy, dx, dy)


@kernel
def settle(barrage: Barrage, shot: Shot, hit: bool) -> None:
    """A shot is over."""
    shot.flying = False
    surprise = (1.0 if hit else 0.0) - shot.chance
    barrage.volley.lucky_damage += surprise * bullet_damage(shot.wave.power)
    barrage.volley.lucky_power += surprise * shot.wave.power
    barrage.shots = FADING * barrage.shots + 1
    barrage.hits = FADING * barrage.hits + (1.0 if hit else 0.0)
    barrage.expected_hits = FADING * barrage.expected_hits + shot.raw_chance


@kernel
def calibration(barrage: Barrage) -> float:
    """How many hits have come of each one forecast."""
    return (barrage.hits + 3) / (barrage.expected_hits + 3)


@kernel
def hit_rate(barrage: Barrage) -> float:
    return (barrage.hits + 2) / (barrage.shots + 20)


@kernel
def forget_spent(volley: Volley) -> None:
    while volley.first_shot < volley.shot_count:
        shot = volley.shots[volley.first_shot % MAX_SHOTS]
        if shot.flying or not shot.wave.met:
            return
        volley.first_shot += 1
