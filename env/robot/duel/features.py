"""What the duel robot's Q-function is given. The numbers here scale each feature to about ±1."""

import math
from collections import namedtuple
from typing import Any

from tankq.core.jit import kernel
from tankq.core.state import Array
from tankq.env.engine.state import Tank
from tankq.env.geometry import clip, length
from tankq.env.robot.duel.chances import estimate_win, shot_chance
from tankq.env.robot.duel.orbit import position_after
from tankq.env.robot.duel.orders import plan_of
from tankq.env.robot.duel.plans import MOVES, TICKS, surfed_shot
from tankq.env.robot.duel.shadows import unshadowed_width
from tankq.env.robot.duel.shooter import hit_rate
from tankq.env.robot.duel.state import USUAL_POWER, Duel
from tankq.env.robot.senses.tracking import enemy_motion
from tankq.env.rules import MAX_POWER, MAX_SPEED

BATTLE_FEATURES = (
    *("distance", "closeness", "energy", "enemy_energy", "weakness", "enemy_weakness", "enemy_advancing"),
    *("win_chance", "lead_worth", "loading", "shot_chance", "accuracy", "enemy_accuracy", "enemy_power"),
    *("shots_seen", "shot_urgency", "shot_power", "shot_count", "shot_danger"),
)
MOVE_FEATURES = ("regret", "danger", "exposure", "retreat", "pace")
FEATURES = (*BATTLE_FEATURES, *(f"{name}_{move}" for name in MOVE_FEATURES for move in range(MOVES)))
# What −1 and 1 stand for, in the features that are a plain quantity.
RANGES = {"distance": (150, 750), "energy": (0, 120), "enemy_energy": (0, 120), "win_chance": (0, 1)}
FEATURE_COUNT = len(FEATURES)
AT: Any = namedtuple("Places", FEATURES)(*range(FEATURE_COUNT))


@kernel
def observe(duel: Duel, tank: Tank, out: Array) -> None:
    _describe_battle(duel, tank, out)
    _describe_surfing(duel, out)
    for index in range(FEATURE_COUNT):
        out[index] = clip(out[index], 1.0)


@kernel
def _describe_battle(duel: Duel, tank: Tank, out: Array) -> None:
    enemy, enemy_energy = enemy_motion(duel.senses), max(duel.senses.enemy_energy, 0.0)
    win_chance, lead_worth = estimate_win(duel, tank.energy, enemy_energy)
    aims_in_this_step = (
        tank.gun_heat < (TICKS + 0.001) * tank.arena.cooling_rate and duel.gun.aimed_power == 0
    )
    accuracy, enemy_accuracy = hit_rate(duel.ours), hit_rate(duel.theirs)
    out[AT.distance] = enemy.distance / 300 - 1.5
    out[AT.closeness] = (120 / enemy.distance) ** 2
    out[AT.energy] = tank.energy / 60 - 1
    out[AT.enemy_energy] = enemy_energy / 60 - 1
    out[AT.weakness] = max(1 - tank.energy / 16, 0.0)
    out[AT.enemy_weakness] = max(1 - enemy_energy / 16, 0.0)
    out[AT.enemy_advancing] = enemy.advancing / MAX_SPEED
    out[AT.win_chance] = 2 * win_chance - 1
    out[AT.lead_worth] = 3 * lead_worth / (lead_worth + 0.012) - 1
    out[AT.loading] = 1.0 if aims_in_this_step else -1.0
    out[AT.shot_chance] = 3 * math.sqrt(shot_chance(duel, USUAL_POWER)) - 1.3
    out[AT.accuracy] = 3 * accuracy / (accuracy + 0.2) - 1.2
    out[AT.enemy_accuracy] = 3 * enemy_accuracy / (enemy_accuracy + 0.1) - 1.2
    out[AT.enemy_power] = 2 * duel.theirs.last_power / MAX_POWER - 1
    out[AT.shots_seen] = duel.theirs.shots / 250 - 1


@kernel
def _describe_surfing(duel: Duel, out: Array) -> None:
    """The enemy's next wave, and how each move compares with the safest plan."""
    surfing, enemy = duel.surfing, enemy_motion(duel.senses)
    shot, safest = surfed_shot(surfing, duel.theirs, 0), surfing.plans[surfing.safest]
    has_wave = 1.0 if surfing.wave_count > 0 else 0.0
    out[AT.shot_urgency] = has_wave * 8 / (surfing.waves[0].due + 8)
    out[AT.shot_power] = has_wave * shot.wave.power / MAX_POWER
    out[AT.shot_count] = surfing.wave_count / 3
    out[AT.shot_danger] = 5 * safest.hit_chance

    safest_exposure = has_wave * unshadowed_width(shot, safest.low, safest.high)
    for move in range(MOVES):
        plan = surfing.plans[plan_of(duel, move)]
        regret = plan.danger - surfing.least_danger
        exposure = has_wave * unshadowed_width(shot, plan.low, plan.high)
        x, y, _, _ = position_after(surfing.orbit, plan.travel)
        retreat = length(x - enemy.x, y - enemy.y) - enemy.distance if surfing.plan_count > 0 else 0.0
        out[AT.regret_0 + move] = 1.5 * regret / (regret + 0.5) - 0.5
        out[AT.danger_0 + move] = 8 * (plan.hit_chance - safest.hit_chance)  # of the first wave alone
        out[AT.exposure_0 + move] = 10 * (exposure - safest_exposure)
        out[AT.retreat_0 + move] = retreat / 80
        out[AT.pace_0 + move] = abs(plan.speed) / MAX_SPEED - 0.5
