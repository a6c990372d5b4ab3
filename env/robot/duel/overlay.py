"""What `tankq watch --overlay` draws of the duel robot's senses."""

import math
from collections.abc import Iterator

import numpy as np

from tankq.env.engine.state import Tank
from tankq.env.robot.duel.bins import BINS, bin_factor
from tankq.env.robot.duel.orbit import position_after
from tankq.env.robot.duel.plans import MOVES
from tankq.env.robot.duel.shooter import Waves, get_shot
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.duel.waves import Shot
from tankq.env.view.marks import Arc, Mark, Path

FACTORS = np.array([bin_factor(index) for index in range(BINS)])
WORST_REGRET = 0.8  # a move with this much more danger than the safest is drawn in full red


def overlay(duel: Duel, tank: Tank) -> Iterator[Mark]:
    for shot in _flying(duel.ours.waves, tank.time):
        yield _arc("our wave: where the enemy should be", shot, tank.time)._replace(own=True, faint=True)
    for shot in _flying(duel.theirs.waves, tank.time):
        yield _arc("its wave: where the bullet should be", shot, tank.time)
    surfing = duel.surfing
    for move in range(MOVES if surfing.plan_count else 0):
        plan = surfing.plans[surfing.moves[move]]
        redness = min((plan.danger - surfing.least_danger) / WORST_REGRET, 1.0)
        yield Path(
            "where each move meets the wave", [position_after(surfing.orbit, plan.travel)[:2]], redness
        )


def _flying(waves: Waves, time: int) -> list[Shot]:
    shots = (get_shot(waves, number) for number in range(waves.first_shot, waves.shot_count))
    return [shot for shot in shots if shot.flying and not shot.wave.broken and shot.wave.time < time]


def _arc(label: str, shot: Shot, time: int) -> Arc:
    wave = shot.wave
    headings = math.atan2(wave.east, wave.north) + np.arcsin(FACTORS * wave.max_escape)
    drawn = np.flatnonzero(np.abs(FACTORS) <= 1)
    start, end = headings[drawn[0]], headings[drawn[-1]]
    heights = (shot.probabilities * np.maximum(1 - shot.shadow, 0))[drawn] / shot.probabilities.max()
    shadows = [(headings[index - 1], headings[index + 1]) for index in drawn if shot.shadow[index] > 0.5]
    radius = (time - wave.time) * wave.speed
    return Arc(label, wave.x, wave.y, radius, start, end, heights=heights.tolist(), shadows=shadows)
