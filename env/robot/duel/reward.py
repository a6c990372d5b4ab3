"""The duel robot's reward: the change in the estimated value of the round, in tens of points of score.

Whether a bullet hits is mostly chance, which would drown the small differences between actions. So a bullet
counts at its expected value, and the result at the estimated chance of winning. Of what really happens beyond
that, the round's outcome included, only the share `luck` counts. By default that is none.
"""

import math

from tankq.core.jit import kernel
from tankq.env.engine.state import Tank
from tankq.env.robot.duel.chances import estimate_win
from tankq.env.robot.duel.shooter import Waves, get_shot
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.interface import Standing
from tankq.env.robot.reward import ENERGY_UNIT
from tankq.env.rules import ENERGY_RETURN, bullet_damage

DEFAULT_WEIGHTS = {"lead": 0.13, "dealt": 0.3, "taken": 0.75, "result": 3.4, "luck": 0.0}


@kernel
def reward(duel: Duel, tank: Tank, standing: Standing) -> float:
    ours, theirs = duel.ours.waves, duel.theirs.waves
    before = duel.round_value
    duel.round_value = _round_value(duel, standing, True)
    without_luck = _round_value(duel, standing, False)
    ours.lucky_damage = ours.lucky_power = theirs.lucky_damage = theirs.lucky_power = 0.0
    if math.isnan(before):
        return 0.0
    return duel.weights.luck * duel.round_value + (1 - duel.weights.luck) * without_luck - before


@kernel
def _round_value(duel: Duel, standing: Standing, with_luck: bool) -> float:
    """Without luck, the bullets that ended in the last step count as if they had done what was expected."""
    dealt, our_power = _expected_hits(duel.ours.waves, standing.over, with_luck)
    taken, its_power = _expected_hits(duel.theirs.waves, standing.over, with_luck)
    energy = standing.energy - duel.gun.aimed_power - taken + ENERGY_RETURN * our_power
    enemy_energy = standing.enemy_energy - dealt + ENERGY_RETURN * its_power
    win_chance, _ = estimate_win(duel, energy, enemy_energy)
    result = float(standing.outcome) if standing.over and with_luck else 2 * win_chance - 1
    weights = duel.weights
    points = weights.dealt * (standing.dealt + dealt) - weights.taken * (standing.taken + taken)
    return (points + weights.lead * (energy - enemy_energy)) / ENERGY_UNIT + weights.result * result


@kernel
def _expected_hits(waves: Waves, round_over: bool, with_luck: bool) -> tuple[float, float]:
    """The damage, and the power of the bullets that do it, to add to a shooter's real totals."""
    damage = power = 0.0
    for number in range(waves.first_shot, waves.shot_count):
        shot = get_shot(waves, number)
        if shot.flying and not round_over:
            damage += shot.hit_chance * bullet_damage(shot.wave.power)
            power += shot.hit_chance * shot.wave.power
    if with_luck:
        return damage, power
    return damage - waves.lucky_damage, power - waves.lucky_power
