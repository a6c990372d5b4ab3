"""`master`, which chooses by rule among the duel design's actions, and the `challengers` made from it."""

import dataclasses

import numpy as np

from tankq.core.jit import kernel
from tankq.core.rng import Rng
from tankq.env.engine.state import Tank
from tankq.env.opponents.rivals import POINT_BLANK
from tankq.env.robot.duel.experts import DANGER, GUN, Prior, appoint
from tankq.env.robot.duel.forecast import Source
from tankq.env.robot.duel.marks import marks
from tankq.env.robot.duel.odds import shot_chance, win_odds
from tankq.env.robot.duel.orders import COVERS, POWERS, give_orders, hold
from tankq.env.robot.duel.plans import TICKS, loss
from tankq.env.robot.duel.senses import sense, start_round
from tankq.env.robot.duel.state import Duel, start_battle
from tankq.env.robot.interface import Robot
from tankq.env.robot.senses.tracking import enemy_motion
from tankq.env.rules import MAX_POWER, bullet_damage, firing_heat

WIN_POINTS = 68.0  # survival, and the usual bonus for the kill
DAMAGE_POINTS = 0.25  # for a tank that is ahead, a point of its own moves its share little
SHADOW_POINTS = 0.1  # what any bullet is worth


@kernel
def master_orders(duel: Duel, tank: Tank, rng: Rng) -> None:
    if tank.time % TICKS == 0:
        power = _steady_power(duel, tank) if duel.style.power > 0 else _best_power(duel, tank)
        hold(duel, duel.plans.cheapest, power, duel.style.cover)
    give_orders(duel, tank, rng)


@kernel
def _best_power(duel: Duel, tank: Tank) -> float:
    """The one that should earn the most points a tick, by damage and by the odds of winning."""
    _, lead_worth = win_odds(duel, tank.energy, duel.senses.enemy_energy)
    best, highest, price = 0.0, 0.0, WIN_POINTS * lead_worth
    for power in POWERS:
        chance = shot_chance(duel, power)
        points = price * (chance * loss(power) - power) + DAMAGE_POINTS * chance * bullet_damage(power)
        rate = (points + SHADOW_POINTS) / firing_heat(power)
        if power > 0 and rate > highest:
            best, highest = power, rate
    return best


@kernel
def _steady_power(duel: Duel, tank: Tank) -> float:
    if enemy_motion(duel.senses).distance < POINT_BLANK:
        return MAX_POWER
    return max(duel.style.power * min(tank.energy / 30, 1.0), POWERS[1])


def _start_master(duel: Duel, generator: np.random.Generator) -> None:
    start_battle(duel, generator)
    duel.style.cover = COVERS[1]


def _start_challenger(duel: Duel, generator: np.random.Generator) -> None:
    """A few of the experts, each with traits weighed at random, and habits of its own."""

    def some(priors: tuple[Prior, ...]) -> tuple[Prior, ...]:
        chosen = [prior for prior in priors if prior.source == Source.REACH or generator.random() < 0.45]
        return tuple(
            prior._replace(
                trust=2 * prior.trust,
                weights={trait: weight * generator.exponential() for trait, weight in prior.weights.items()},
            )
            for prior in chosen
        )

    _start_master(duel, generator)
    appoint(duel.ours.forecaster, some(GUN), generator.uniform(0.02, 0.1))
    appoint(duel.theirs.forecaster, some(DANGER), generator.uniform(0.02, 0.1))
    duel.ours.forecaster.habit_rate = 0
    duel.plans.discounts[1:] = generator.uniform(0, 0.8), 0
    duel.plans.route.range, duel.plans.route.retreat = (
        generator.uniform(400, 650),
        generator.uniform(0.3, 0.9),
    )
    duel.style.cover = generator.choice((0, 0, 0, 1))
    duel.style.power = generator.choice((0, 1.5, 1.75, 1.95, 1.95, 2.2))


MASTER = Robot(Duel, master_orders, _start_master, start_round, sense, marks=marks)
CHALLENGER = dataclasses.replace(MASTER, start_battle=_start_challenger)
