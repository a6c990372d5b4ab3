"""`master`, which chooses among the duel design's actions by rule, and the `challengers` made from it."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from tankq.core.jit import kernel
from tankq.env.engine.state import Tank
from tankq.env.opponents.rivals import POINT_BLANK
from tankq.env.robot.duel.chances import estimate_win, shot_chance
from tankq.env.robot.duel.danger import hit_value
from tankq.env.robot.duel.orders import POWERS, SHADOW_WEIGHTS, choose, give_orders
from tankq.env.robot.duel.overlay import overlay
from tankq.env.robot.duel.senses import sense, start_round
from tankq.env.robot.duel.state import Duel, set_movement, start_battle
from tankq.env.robot.duel.targeting import set_guns
from tankq.env.robot.duel.virtual_guns import ENEMY_GUNS, OUR_GUNS, GunSettings, Method
from tankq.env.robot.interface import Robot
from tankq.env.robot.senses.tracking import enemy_motion
from tankq.env.rules import MAX_POWER, bullet_damage, firing_heat

WIN_POINTS = 68.0  # for surviving, with the usual bonus for the kill
DAMAGE_POINTS = 0.25  # for each point of damage, which adds little to the share of a tank that is ahead
SHADOW_POINTS = 0.1  # for any bullet
LOW_ENERGY = 30  # below this, a challenger's shots weaken
GUN_CHANCE = 0.45  # that a challenger has each of the virtual guns


@kernel
def choose_by_rule(duel: Duel, tank: Tank, action: int) -> None:
    """Takes the place of the design's `begin`, and ignores the action."""
    power = _usual_power(duel, tank) if duel.style.power > 0 else _best_power(duel, tank)
    choose(duel, duel.surfing.safest, power, duel.style.shadow_weight)


@kernel
def _best_power(duel: Duel, tank: Tank) -> float:
    """The power that should earn the most points a tick, by its damage and by the chance of winning."""
    _, lead_worth = estimate_win(duel, tank.energy, duel.senses.enemy_energy)
    best, highest, points_per_energy = 0.0, 0.0, WIN_POINTS * lead_worth
    for power in POWERS:
        chance = shot_chance(duel, power)
        lead_points = points_per_energy * (chance * hit_value(power) - power)
        damage_points = DAMAGE_POINTS * chance * bullet_damage(power)
        rate = (lead_points + damage_points + SHADOW_POINTS) / firing_heat(power)
        if power > 0 and rate > highest:
            best, highest = power, rate
    return best


@kernel
def _usual_power(duel: Duel, tank: Tank) -> float:
    if enemy_motion(duel.senses).distance < POINT_BLANK:
        return MAX_POWER
    return max(duel.style.power * min(tank.energy / LOW_ENERGY, 1.0), POWERS[1])


def _start_master(duel: Duel, generator: np.random.Generator) -> None:
    start_battle(duel, generator)
    duel.style.shadow_weight = SHADOW_WEIGHTS[1]


def _start_challenger(duel: Duel, generator: np.random.Generator) -> None:
    start_battle(duel, generator)
    set_guns(duel.ours.targeting, _some_guns(OUR_GUNS, generator), generator.uniform(0.02, 0.1))
    set_guns(duel.theirs.targeting, _some_guns(ENEMY_GUNS, generator), generator.uniform(0.02, 0.1))
    duel.ours.targeting.segment_learning_rate = 0
    set_movement(
        duel,
        wave_weights=(1.0, generator.uniform(0, 0.8), 0.0),
        distance=generator.uniform(400, 650),
        retreat=generator.uniform(0.3, 0.9),
    )
    duel.style.shadow_weight = generator.choice((0.0, 0.0, 0.0, 1.0))
    duel.style.power = generator.choice((0, 1.5, 1.75, 1.95, 1.95, 2.2))


def _some_guns(guns: Sequence[GunSettings], generator: np.random.Generator) -> list[GunSettings]:
    """About half of the guns, with twice the weight, and each with its attributes weighted at random."""
    chosen = [gun for gun in guns if gun.method == Method.RANDOM or generator.random() < GUN_CHANCE]
    return [
        gun._replace(
            weight=2 * gun.weight,
            attributes={name: weight * generator.exponential() for name, weight in gun.attributes.items()},
        )
        for gun in chosen
    ]


# Its other kernels are the design's own, so they are compiled once for both.
MASTER = Robot(Duel, give_orders, _start_master, start_round, sense, begin=choose_by_rule, marks=overlay)
CHALLENGER = dataclasses.replace(MASTER, start_battle=_start_challenger)
