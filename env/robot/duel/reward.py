"""The duel robot's reward: the change in what the round is worth, in tens of points of score."""

import math

from tankq.core.jit import kernel
from tankq.env.engine.state import Tank
from tankq.env.robot.duel.barrage import MAX_SHOTS, Volley
from tankq.env.robot.duel.odds import win_odds
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.interface import Standing
from tankq.env.robot.reward import ENERGY_UNIT
from tankq.env.rules import ENERGY_RETURN, bullet_damage

DEFAULT_WEIGHTS = {"lead": 0.13, "dealt": 0.3, "taken": 0.75, "result": 3.4, "luck": 0.0}


@kernel
def reward(duel: Duel, tank: Tank, standing: Standing) -> float:
    """Whether a bullet hits is mostly chance, and would drown the small differences between actions.

    So a bullet counts at its expected worth, and only the share `luck` of the rest counts when it lands.
    """
    ours, theirs = duel.ours.volley, duel.theirs.volley
    before = duel.worth
    duel.worth = _worth(duel, standing, 0.0)
    without_luck = _worth(duel, standing, 1.0)
    ours.lucky_damage = ours.lucky_power = theirs.lucky_damage = theirs.lucky_power = 0.0
    if math.isnan(before):
        return 0.0
    return duel.weights.luck * duel.worth + (1 - duel.weights.luck) * without_luck - before


@kernel
def _worth(duel: Duel, standing: Standing, undone: float) -> float:
    """With the bullets in flight, and with this share of the last step's luck undone."""
    dealt, our_power = _prospects(duel.ours.volley)
    taken, its_power = _prospects(duel.theirs.volley)
    if standing.over:
        dealt = our_power = taken = its_power = 0.0
    ours, theirs = duel.ours.volley, duel.theirs.volley
    dealt, our_power = dealt - undone * ours.lucky_damage, our_power - undone * ours.lucky_power
    taken, its_power = taken - undone * theirs.lucky_damage, its_power - undone * theirs.lucky_power
    energy = standing.energy - duel.gun.loaded - taken + ENERGY_RETURN * our_power
    enemy_energy = standing.enemy_energy - dealt + ENERGY_RETURN * its_power
    chance, _ = win_odds(duel, energy, enemy_energy)
    result = float(standing.outcome) if standing.over and undone == 0 else 2 * chance - 1
    weights = duel.weights
    points = weights.dealt * (standing.dealt + dealt) - weights.taken * (standing.taken + taken)
    return (points + weights.lead * (energy - enemy_energy)) / ENERGY_UNIT + weights.result * result


@kernel
def _prospects(volley: Volley) -> tuple[float, float]:
    """The damage that the flying bullets should do, and the power of those that should hit."""
    damage = power = 0.0
    for number in range(volley.first_shot, volley.shot_count):
        shot = volley.shots[number % MAX_SHOTS]
        if shot.flying:
            damage += shot.chance * bullet_damage(shot.wave.power)
            power += shot.chance * shot.wave.power
    return damage, power
