"""All that the duel robot holds."""

import numpy as np

from tankq.core.state import Record
from tankq.env.robot.duel.barrage import Barrage
from tankq.env.robot.duel.experts import DANGER, GUN, appoint
from tankq.env.robot.duel.gun import Gun
from tankq.env.robot.duel.plans import Plans
from tankq.env.robot.senses.state import Senses


class Choice(Record):
    """The action being held."""

    plan: int
    power: float
    cover: float
    way: float  # that the tank last drove


class Weights(Record):
    lead: float
    dealt: float
    taken: float
    result: float
    luck: float


class Style(Record):
    """How a scripted robot on these senses shoots."""

    cover: float
    power: float  # its usual one, or 0 to weigh each power's worth


class Duel(Record):
    weights: Weights
    style: Style
    worth: float  # of the round, at the last reward
    edge: float  # our hit rate less the enemy's, as the round began
    choice: Choice
    senses: Senses
    gun: Gun
    plans: Plans
    ours: Barrage
    theirs: Barrage


def start_battle(duel: Duel, generator: np.random.Generator) -> None:
    plans = duel.plans
    plans.discounts[:], plans.crowding = (1.0, 0.85, 0.55), 500.0
    plans.route.range, plans.route.retreat = 650.0, 0.9
    duel.ours.power = duel.theirs.power = 1.95
    appoint(duel.ours.forecaster, GUN, 0.08)
    appoint(duel.theirs.forecaster, DANGER, 0.12)
    duel.ours.forecaster.habit_rate = 0.02  # too few enemy bullets are seen for habits of theirs
