"""Rough odds: of a shot's hitting, and of winning the round."""

import math

from tankq.core.jit import kernel
from tankq.env.robot.duel.barrage import hit_rate
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.senses.tracking import enemy_motion
from tankq.env.rules import MAX_SPEED, bullet_speed

SPREAD = 2.35  # of the final lead, in logistic units, for the root of the energy still in play
DRIFT = 5.0  # the lead to come, for each unit of that energy, if our hit rate is better by 1


@kernel
def win_odds(duel: Duel, energy: float, enemy_energy: float) -> tuple[float, float]:
    """The chance of winning the round, and what one more unit of lead would add to it."""
    total = max(energy, 0.0) + max(enemy_energy, 0.0)
    spread = SPREAD * math.sqrt(total) + 0.3
    lead = energy - enemy_energy + DRIFT * total * duel.edge
    chance = 1 / (1 + math.exp(-lead / spread))
    return chance, chance * (1 - chance) / spread


@kernel
def shot_chance(duel: Duel, power: float) -> float:
    """Going by our record, or if the target is near, by its width."""
    speed = bullet_speed(power)
    by_record = hit_rate(duel.ours) * speed / bullet_speed(duel.ours.power)
    return min(max(by_record, 26 * speed / (MAX_SPEED * enemy_motion(duel.senses).distance)), 1.0)
