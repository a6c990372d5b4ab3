"""Pattern matching: find when the enemy last moved as it does now, and expect what followed then."""

import math

import numpy as np

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord, record
from tankq.env.rules import MAX_SPEED, bullet_speed

WINDOW = 2048  # ticks of the past that are searched
LONGEST_MATCH = 40

# `speeds` holds the enemy's lateral speeds twice over, so that the WINDOW from `newest` on runs back
# through time in one piece. `matched[lag]` counts the ticks for which the present has repeated that past.
PATTERNS = record(speeds=(np.int8, 2 * WINDOW), matched=(np.int8, WINDOW), newest=int)


@kernel
def note_motion(patterns: AnyRecord, enemy: AnyRecord) -> None:
    patterns.newest = (patterns.newest - 1) % WINDOW
    past, matched = patterns.speeds[patterns.newest :], patterns.matched
    now = past[0] = past[WINDOW] = round(enemy.lateral)
    for lag in range(WINDOW):
        matched[lag] = min(matched[lag] + 1, LONGEST_MATCH) if past[lag] == now else 0


@kernel
def pattern_factor(patterns: AnyRecord, enemy: AnyRecord, power: float) -> float:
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
