"""All that the duel robot holds."""

import numpy as np

from tankq.core.state import Record
from tankq.env.robot.duel.gun import Gun
from tankq.env.robot.duel.plans import Surfing
from tankq.env.robot.duel.shooter import Shooter
from tankq.env.robot.duel.targeting import set_guns
from tankq.env.robot.duel.virtual_guns import ENEMY_GUNS, OUR_GUNS
from tankq.env.robot.senses.state import Senses

USUAL_POWER = 1.95


class Choice(Record):
    """The action being held."""

    plan: int
    power: float
    shadow_weight: float  # what a bullet's shadow counts for in aiming, beside its chance of a hit


class Weights(Record):
    """Of the reward's terms."""

    lead: float
    dealt: float
    taken: float
    result: float
    luck: float


class Style(Record):
    """How `master` and the `challengers` shoot. An agent chooses for itself."""

    shadow_weight: float
    power: float  # the usual one, or 0 to work out the best for each shot


class Duel(Record):
    weights: Weights
    style: Style
    round_value: float  # at the last reward, or NaN before the round's first
    hit_rate_lead: float  # ours less the enemy's, as the round began
    way: float  # that the tank last drove: 1 for clockwise
    choice: Choice
    senses: Senses
    gun: Gun
    surfing: Surfing
    ours: Shooter
    theirs: Shooter


def start_battle(duel: Duel, generator: np.random.Generator) -> None:
    set_movement(duel, wave_weights=(1.0, 0.85, 0.55), distance=650.0, retreat=0.9)
    duel.ours.last_power = duel.theirs.last_power = USUAL_POWER
    set_guns(duel.ours.targeting, OUR_GUNS, learning_rate=0.08)
    set_guns(duel.theirs.targeting, ENEMY_GUNS, learning_rate=0.12)
    duel.ours.targeting.segment_learning_rate = 0.02  # too few enemy bullets are seen to train theirs


def set_movement(duel: Duel, wave_weights: tuple[float, ...], distance: float, retreat: float) -> None:
    for surfed, weight in zip(duel.surfing.waves, wave_weights, strict=True):
        surfed.weight = weight
    duel.surfing.orbit.preferred_distance, duel.surfing.orbit.retreat = distance, retreat
