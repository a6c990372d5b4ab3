"""Where on a wave the target, or the bullet, will be.

Several experts each give an opinion, and the forecast is the softmax of their weighted sum. The weights
follow the likelihood of what is then seen, so each enemy is met with the experts that suit it.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Array, Record
from tankq.env.robot.duel.cases import Cases, Likeness, Search, recall
from tankq.env.robot.duel.profiles import (
    BINS,
    add_point,
    add_scaled,
    add_span,
    blur,
    fill,
    peak_height,
    product,
    rescale,
    single,
    stress_peak,
    take_roots,
)
from tankq.env.robot.duel.traits import TRAIT_COUNT, TRAIT_LEVELS
from tankq.env.robot.duel.waves import Wave

MAX_EXPERTS = 14
KNOTS = 5
HABIT_DECAY = 0.003
MEMORY = 0.999  # of an expert's gradients


class Source(IntEnum):
    """What an expert goes by."""

    VISITS = 0  # where the target was when each wave met it, with or without a bullet
    DODGES = 1  # the same, for waves with a bullet
    BULLETS = 2  # where the bullets were that both sides got to see
    HEAD_ON = 3
    LINEAR = 4
    CIRCULAR = 5
    REACH = 6  # anywhere that the target can get to


CASE_SOURCES = 3


class Expert(Record):
    source: int
    likeness: Likeness
    blur: float
    peaked: bool  # it stresses the peak of its profile, where a gun with those cases would aim
    trust: float
    surprise: float  # the recent sum of its squared gradients, which sizes its steps


class Forecaster(Record):
    experts: Annotated[Sequence[Expert], MAX_EXPERTS]
    expert_count: int
    learning_rate: float
    # Besides the experts: a profile at a few knots along each trait, learned by the same gradient.
    habit_rate: float
    habits: Annotated[NDArray[np.float32], TRAIT_COUNT * KNOTS, BINS]
    cases: Annotated[Sequence[Cases], CASE_SOURCES]
    search: Search
    seen: Annotated[NDArray[np.float32], BINS]  # working space


class Shot(Record):
    """A wave with a bullet."""

    wave: Wave
    flying: bool
    end_time: int  # the last tick in which its bullet flew, if that is known
    east: float  # the direction of our own bullet
    north: float
    linear: float  # the guess factors of two simple aims
    circular: float
    low: float  # the guess factors that the target covered when the wave met it
    high: float
    chance: float  # of a hit, as last judged
    raw_chance: float  # for our own bullet: before it was calibrated by our record
    opinions: Annotated[NDArray[np.float32], MAX_EXPERTS, BINS]
    chances: Annotated[NDArray[np.float32], BINS]
    shade: Annotated[NDArray[np.float32], BINS]  # the chance that one of our bullets stops a bullet there
    below: Annotated[NDArray[np.float32], BINS + 1]  # running sums of the chances that the shade leaves


@kernel
def forecast(forecaster: Forecaster, shot: Shot) -> None:
    fill(shot.chances, 0.0)
    for index in range(forecaster.expert_count):
        expert = forecaster.experts[index]
        _consult(forecaster, expert, shot, shot.opinions[index])
        add_scaled(shot.chances, shot.opinions[index], expert.trust)
    if forecaster.habit_rate > 0:
        for trait in range(TRAIT_COUNT):
            row, onward = _habit_row(shot.wave, trait)
            add_scaled(shot.chances, forecaster.habits[row], 1 - onward)
            add_scaled(shot.chances, forecaster.habits[row + 1], onward)
    highest = peak_height(shot.chances)
    for place in range(BINS):
        shot.chances[place] = np.exp(max(shot.chances[place] - single(highest), single(-30)))
    rescale(shot.chances, 1.0)
    accumulate(shot)


@kernel
def accumulate(shot: Shot) -> None:
    total = single(0)
    for place in range(BINS):
        total += shot.chances[place] * max(single(1) - shot.shade[place], single(0))
        shot.below[place + 1] = total


@kernel
def _consult(forecaster: Forecaster, expert: Expert, shot: Shot, opinion: Array) -> None:
    wave = shot.wave
    fill(opinion, 1e-12)
    if expert.source < CASE_SOURCES:
        recall(forecaster.cases[expert.source], expert.likeness, wave, forecaster.search, opinion)
    elif expert.source == Source.REACH:
        add_span(opinion, -wave.behind, wave.ahead, 1.0)
    else:
        aim = shot.linear if expert.source == Source.LINEAR else shot.circular
        add_point(opinion, 0.0 if expert.source == Source.HEAD_ON else aim, 1.0)
    blur(opinion, expert.blur)
    if expert.peaked:
        stress_peak(opinion)
    else:
        rescale(opinion, BINS)
        take_roots(opinion)


@kernel
def learn_place(forecaster: Forecaster, shot: Shot, factor: float) -> None:
    """Learn that the forecast thing was at this guess factor."""
    fill(forecaster.seen, 1e-12)
    add_point(forecaster.seen, factor, 1.0)
    blur(forecaster.seen, 0.025)
    _learn(forecaster, shot)


@kernel
def learn_miss(forecaster: Forecaster, shot: Shot) -> None:
    """Learn that the bullet was neither where the target was, nor where it would have been shot down."""
    seen = forecaster.seen
    fill(seen, 1.0)
    add_span(seen, shot.low, shot.high, -1.0)
    for place in range(BINS):
        seen[place] = shot.chances[place] * (seen[place] * max(1 - shot.shade[place], 0.0) + 1e-4)
    _learn(forecaster, shot)


@kernel
def _learn(forecaster: Forecaster, shot: Shot) -> None:
    error = forecaster.seen
    rescale(error, 1.0)
    add_scaled(error, shot.chances, -1.0)
    for index in range(forecaster.expert_count):
        expert, gradient = forecaster.experts[index], product(error, shot.opinions[index])
        expert.surprise = MEMORY * expert.surprise + gradient * gradient
        expert.trust += forecaster.learning_rate * gradient / math.sqrt(expert.surprise + 1)
    if forecaster.habit_rate > 0:
        blur(error, 0.06)
        for row in range(TRAIT_COUNT * KNOTS):
            add_scaled(forecaster.habits[row], forecaster.habits[row], -HABIT_DECAY)
        for trait in range(TRAIT_COUNT):
            row, onward = _habit_row(shot.wave, trait)
            add_scaled(forecaster.habits[row], error, forecaster.habit_rate * (1 - onward))
            add_scaled(forecaster.habits[row + 1], error, forecaster.habit_rate * onward)


@kernel
def _habit_row(wave: Wave, trait: int) -> tuple[int, float]:
    """The knot below the trait's value, and how far on to the next one that is."""
    place = wave.traits[trait] * ((KNOTS - 1.001) / TRAIT_LEVELS)
    return trait * KNOTS + int(place), place - int(place)
