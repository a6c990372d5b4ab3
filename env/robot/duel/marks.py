"""What `tankq watch` draws of the duel robot's senses."""

import math
from collections.abc import Iterator

import numpy as np

from tankq.env.engine.state import Tank
from tankq.env.robot.duel.barrage import MAX_SHOTS, Volley
from tankq.env.robot.duel.forecast import Shot
from tankq.env.robot.duel.plans import MOVES
from tankq.env.robot.duel.profiles import BINS, bin_factor
from tankq.env.robot.duel.route import place_on
from tankq.env.robot.duel.state import Duel
from tankq.env.view.marks import Arc, Mark, Path

FACTORS = np.array([bin_factor(place) for place in range(BINS)])
WORST_REGRET = 0.8  # a move that costs this much more than the cheapest is drawn in full red


def marks(duel: Duel, tank: Tank) -> Iterator[Mark]:
    for shot in _flying(duel.ours.volley, tank.time):
        yield _arc("our wave: where the enemy should be", shot, tank.time)._replace(own=True, faint=True)
    for shot in _flying(duel.theirs.volley, tank.time):
        yield _arc("its wave: where the bullet should be", shot, tank.time)
    plans = duel.plans
    for move in range(MOVES if plans.count else 0):
        plan = plans.plans[plans.moves[move]]
        danger = min((plan.cost - plans.least) / WORST_REGRET, 1.0)
        yield Path("where each move meets the wave", [place_on(plans.route, plan.run)[:2]], danger)


def _flying(volley: Volley, time: int) -> list[Shot]:
    shots = (volley.shots[number % MAX_SHOTS] for number in range(volley.first_shot, volley.shot_count))
    return [shot for shot in shots if shot.flying and not shot.wave.met and shot.wave.time < time]


def _arc(label: str, shot: Shot, time: int) -> Arc:
    wave = shot.wave
    headings = math.atan2(wave.east, wave.north) + np.arcsin(FACTORS * wave.escape)
    reach = np.flatnonzero(np.abs(FACTORS) <= 1)
    start, end = headings[reach[0]], headings[reach[-1]]
    heights = (shot.chances * np.maximum(1 - shot.shade, 0))[reach] / shot.chances.max()
    shadows = [(headings[place - 1], headings[place + 1]) for place in reach if shot.shade[place] > 0.5]
    radius = (time - wave.time) * wave.speed
    return Arc(label, wave.x, wave.y, radius, start, end, heights=heights.tolist(), shadows=shadows)
