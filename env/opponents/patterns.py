"""Pattern matching: find when the enemy last moved as it does now, and expect what followed then."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.robot.senses.state import Motion
from tankq.env.rules import MAX_SPEED, bullet_speed

WINDOW = 2048  # ticks of the past that are searched
LONGEST_MATCH = 40


class Patterns(Record):
    # The enemy's lateral speeds twice over, so that the WINDOW from `newest` on runs back in one piece.
    speeds: Annotated[NDArray[np.int8], 2 * WINDOW]
    matched: Annotated[NDArray[np.int8], WINDOW]  # for how many ticks the present has repeated each past
    newest: int


@kernel
def note_motion(patterns: Patterns, enemy: Motion) -> None:
    patterns.newest = (patterns.newest - 1) % WINDOW
    past, matched = patterns.speeds[patterns.newest :], patterns.matched
    now = past[0] = past[WINDOW] = round(enemy.lateral)
    for lag in range(WINDOW):
        matched[lag] = min(matched[lag] + 1, LONGEST_MATCH) if past[lag] == now else 0


@kernel
def pattern_factor(patterns: Patterns, enemy: Motion, power: float) -> float:
    """The guess factor at which a replay of the best match ends."""
    flight = int(enemy.distance / bullet_speed(power))
    best, longest = flight, 0
    for lag in range(flight, WINDOW):
        if patterns.matched[lag] > longest:
            best, longest = lag, patterns.matched[lag]
    sideways = 0.0
    for lag in range(best - flight, best):
        sideways += float(patterns.speeds[patterns.newest + lag])
    return float(sideways / enemy.distance / (enemy.direction * math.asin(MAX_SPEED / bullet_speed(power))))
