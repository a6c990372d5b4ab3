"""Rough estimates of the chance of winning the round, and of the chance that a shot hits."""

import math

from tankq.core.jit import kernel
from tankq.env.robot.duel.shooter import hit_rate
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.senses.tracking import enemy_motion
from tankq.env.rules import MAX_SPEED, bullet_speed

# The energy lead is taken to be a random walk that lasts until the energy of both tanks is spent.
SPREAD = 2.35  # times the square root of that energy, this is the logistic scale of the final lead
MIN_SPREAD = 0.3
DRIFT = 5.0  # times that energy and our lead in hit rate, this is the lead still to come
TARGET_HALF_WIDTH = 26.0


@kernel
def estimate_win(duel: Duel, energy: float, enemy_energy: float) -> tuple[float, float]:
    """The chance of winning the round, and what one more unit of energy lead would add to it."""
    total = max(energy, 0.0) + max(enemy_energy, 0.0)
    spread = SPREAD * math.sqrt(total) + MIN_SPREAD
    lead = energy - enemy_energy + DRIFT * total * duel.hit_rate_lead
    chance = 1 / (1 + math.exp(-lead / spread))
    return chance, chance * (1 - chance) / spread


@kernel
def shot_chance(duel: Duel, power: float) -> float:
    """Our hit rate, scaled to this bullet's speed, or that of random targeting if it is higher."""
    speed = bullet_speed(power)
    by_hit_rate = hit_rate(duel.ours) * speed / bullet_speed(duel.ours.last_power)
    at_random = TARGET_HALF_WIDTH * speed / (MAX_SPEED * enemy_motion(duel.senses).distance)
    return min(max(by_hit_rate, at_random), 1.0)
