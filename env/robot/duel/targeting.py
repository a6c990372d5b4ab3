"""The probability of each guess factor on a wave: of the enemy on our waves, and of the bullet on its waves.

Each virtual gun votes on every bin, and the probabilities are the softmax of the weighted votes. The weights
climb the log-likelihood of what is then seen, so the guns that suit this enemy come to count most.
"""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy import float32

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.robot.duel.attributes import ATTRIBUTE_COUNT, MAX_LEVEL
from tankq.env.robot.duel.bins import (
    BINS,
    Bins,
    Row,
    add_point,
    add_range,
    add_scaled,
    dot,
    fill,
    highest_bin,
    normalise,
    sharpen,
    smooth,
    take_roots,
)
from tankq.env.robot.duel.neighbours import Search, WaveLog, add_neighbours
from tankq.env.robot.duel.virtual_guns import LOG_COUNT, GunSettings, Method, VirtualGun
from tankq.env.robot.duel.waves import MAX_VIRTUAL_GUNS, Shot, Wave

SEGMENTS = 5  # of each attribute
SEGMENT_DECAY = 0.003  # with each wave
SEEN_SMOOTHING, SEGMENT_SMOOTHING = 0.025, 0.06  # in guess factors
GRADIENT_MEMORY = 0.999
NEARLY_ZERO = 1e-12  # so that bins which nothing is added to can still be normalised


class Targeting(Record):
    guns: Annotated[Sequence[VirtualGun], MAX_VIRTUAL_GUNS]
    gun_count: int
    learning_rate: float  # of the guns' weights
    # Segmented statistics vote too. Each attribute has its own rows, which the same gradient trains.
    segments: Annotated[Sequence[Row], ATTRIBUTE_COUNT * SEGMENTS]
    segment_learning_rate: float  # 0 leaves them out
    logs: Annotated[Sequence[WaveLog], LOG_COUNT]  # by Method
    search: Search
    seen: Bins  # working space


def set_guns(targeting: Targeting, guns: Sequence[GunSettings], learning_rate: float) -> None:
    targeting.gun_count, targeting.learning_rate = len(guns), learning_rate
    for index, settings in enumerate(guns):
        settings.apply(targeting.guns[index])


@kernel
def predict(targeting: Targeting, shot: Shot) -> None:
    """Fill in a shot's votes and probabilities."""
    scores = shot.probabilities
    fill(scores, 0.0)
    for index in range(targeting.gun_count):
        gun, vote = targeting.guns[index], shot.votes[index].bins
        _vote(targeting, gun, shot, vote)
        add_scaled(scores, vote, gun.weight)
    if targeting.segment_learning_rate > 0:
        for attribute in range(ATTRIBUTE_COUNT):
            row, fraction = _segment(shot.wave, attribute)
            add_scaled(scores, targeting.segments[row].bins, 1 - fraction)
            add_scaled(scores, targeting.segments[row + 1].bins, fraction)
    highest = highest_bin(scores)
    for index in range(BINS):
        shot.probabilities[index] = np.exp(max(scores[index] - float32(highest), float32(-30)))
    normalise(shot.probabilities, 1.0)
    update_cumulative(shot)


@kernel
def update_cumulative(shot: Shot) -> None:
    """Call this whenever a shot's probabilities or its shadow have changed."""
    total = float32(0)
    for index in range(BINS):
        total += shot.probabilities[index] * max(float32(1) - shot.shadow[index], float32(0))
        shot.cumulative[index + 1] = total


@kernel
def _vote(targeting: Targeting, gun: VirtualGun, shot: Shot, vote: Bins) -> None:
    wave = shot.wave
    fill(vote, NEARLY_ZERO)
    if gun.method < LOG_COUNT:
        add_neighbours(vote, targeting.logs[gun.method], gun.search, wave, targeting.search)
    elif gun.method == Method.RANDOM:
        add_range(vote, -wave.reach_behind, wave.reach_ahead, 1.0)
    else:
        factor = shot.linear if gun.method == Method.LINEAR else shot.circular
        add_point(vote, 0.0 if gun.method == Method.HEAD_ON else factor, 1.0)
    smooth(vote, gun.smoothing)
    if gun.peaked:
        sharpen(vote)
    else:
        normalise(vote, float(BINS))
        take_roots(vote)


@kernel
def learn_factor(targeting: Targeting, shot: Shot, factor: float) -> None:
    """Learn that the enemy, or its bullet, was at this guess factor."""
    fill(targeting.seen, NEARLY_ZERO)
    add_point(targeting.seen, factor, 1.0)
    smooth(targeting.seen, SEEN_SMOOTHING)
    _learn(targeting, shot)


@kernel
def learn_miss(targeting: Targeting, shot: Shot) -> None:
    """Learn that the enemy's bullet was neither where we were nor in a shadow."""
    seen = targeting.seen
    fill(seen, 1.0)
    add_range(seen, shot.low, shot.high, -1.0)
    for index in range(BINS):
        seen[index] = shot.probabilities[index] * (seen[index] * max(1 - shot.shadow[index], 0.0) + 1e-4)
    _learn(targeting, shot)


@kernel
def _learn(targeting: Targeting, shot: Shot) -> None:
    """One step of gradient ascent. For a softmax, the error is what was seen less what was predicted."""
    error, rate = targeting.seen, targeting.segment_learning_rate
    normalise(error, 1.0)
    add_scaled(error, shot.probabilities, -1.0)
    for index in range(targeting.gun_count):
        gun, gradient = targeting.guns[index], dot(error, shot.votes[index].bins)
        gun.squared_gradients = GRADIENT_MEMORY * gun.squared_gradients + gradient * gradient
        gun.weight += targeting.learning_rate * gradient / math.sqrt(gun.squared_gradients + 1)
    if rate > 0:
        smooth(error, SEGMENT_SMOOTHING)
        for row in range(ATTRIBUTE_COUNT * SEGMENTS):
            bins = targeting.segments[row].bins
            add_scaled(bins, bins, -SEGMENT_DECAY)
        for attribute in range(ATTRIBUTE_COUNT):
            row, fraction = _segment(shot.wave, attribute)
            add_scaled(targeting.segments[row].bins, error, rate * (1 - fraction))
            add_scaled(targeting.segments[row + 1].bins, error, rate * fraction)


@kernel
def _segment(wave: Wave, attribute: int) -> tuple[int, float]:
    """An attribute's value lies between two rows. Returns the first, and how far it is towards the second."""
    position = wave.attributes[attribute] * ((SEGMENTS - 1.001) / MAX_LEVEL)
    return attribute * SEGMENTS + int(position), position - int(position)
