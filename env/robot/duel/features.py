"""What the duel robot's Q-function is given. Every feature is within ±1."""

import math

from tankq.core.jit import kernel
from tankq.core.state import Array
from tankq.env.engine.state import Tank
from tankq.env.geometry import clip, length
from tankq.env.robot.duel.barrage import hit_rate
from tankq.env.robot.duel.odds import shot_chance, win_odds
from tankq.env.robot.duel.orders import plan_of
from tankq.env.robot.duel.plans import MOVES, TICKS
from tankq.env.robot.duel.route import place_on
from tankq.env.robot.duel.shadows import unshaded
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.senses.tracking import enemy_motion
from tankq.env.rules import MAX_POWER, MAX_SPEED

OF_THE_BATTLE = (
    *("distance", "closeness", "energy", "enemy_energy", "weakness", "enemy_weakness", "enemy_advancing"),
    *("win_chance", "lead_worth", "loading", "shot_chance", "accuracy", "enemy_accuracy", "enemy_power"),
    *("shots_seen", "shot_urgency", "shot_power", "shot_count", "shot_danger"),
)
OF_EACH_MOVE = ("regret", "danger", "exposure", "retreat", "pace")
FEATURES = (*OF_THE_BATTLE, *(f"{name}_{move}" for name in OF_EACH_MOVE for move in range(MOVES)))
RANGES = {"distance": (150, 750), "energy": (0, 120), "enemy_energy": (0, 120), "win_chance": (0, 1)}
FIRST_OF_MOVES = len(OF_THE_BATTLE)


@kernel
def observe(duel: Duel, tank: Tank, out: Array) -> None:
    plans, enemy, enemy_energy = duel.plans, enemy_motion(duel.senses), max(duel.senses.enemy_energy, 0.0)
    win_chance, lead_worth = win_odds(duel, tank.energy, enemy_energy)
    loading = tank.gun_heat < (TICKS + 0.001) * tank.arena.cooling_rate and duel.gun.loaded == 0
    shot, any_shot = duel.theirs.volley.shots[plans.waves[0]], 1.0 if plans.wave_count > 0 else 0.0
    values = (
        enemy.distance / 300 - 1.5,
        (120 / enemy.distance) ** 2,
        tank.energy / 60 - 1,
        enemy_energy / 60 - 1,
        max(1 - tank.energy / 16, 0.0),
        max(1 - enemy_energy / 16, 0.0),
        enemy.advancing / MAX_SPEED,
        2 * win_chance - 1,
        3 * lead_worth / (lead_worth + 0.012) - 1,
        1.0 if loading else -1.0,
        3 * math.sqrt(shot_chance(duel, 1.95)) - 1.3,
        3 * hit_rate(duel.ours) / (hit_rate(duel.ours) + 0.2) - 1.2,
        3 * hit_rate(duel.theirs) / (hit_rate(duel.theirs) + 0.1) - 1.2,
        2 * duel.theirs.power / MAX_POWER - 1,
        duel.theirs.shots / 250 - 1,
        any_shot * 8 / (plans.due[0] + 8),
        any_shot * shot.wave.power / MAX_POWER,
        plans.wave_count / 3,
        5 * plans.plans[plans.cheapest].chance,
    )
    for index in range(FIRST_OF_MOVES):
        out[index] = clip(values[index], 1.0)

    cheapest = plans.plans[plans.cheapest]
    usual_exposure = any_shot * _exposure(duel, plans.cheapest)
    for move in range(MOVES):
        number = plan_of(duel, move)
        plan = plans.plans[number]
        regret = plan.cost - plans.least
        x, y, _, _ = place_on(plans.route, plan.run)
        of_move = (
            1.5 * regret / (regret + 0.5) - 0.5,
            8 * (plan.chance - cheapest.chance),
            10 * (any_shot * _exposure(duel, number) - usual_exposure),
            (length(x - enemy.x, y - enemy.y) - enemy.distance) / 80 if plans.count > 0 else 0.0,
            abs(plan.speed) / MAX_SPEED - 0.5,
        )
        for index in range(len(of_move)):
            out[FIRST_OF_MOVES + index * MOVES + move] = clip(of_move[index], 1.0)


@kernel
def _exposure(duel: Duel, number: int) -> float:
    """The guess factors of the next wave that a plan leaves open, wherever the enemy has aimed."""
    plan, shot = duel.plans.plans[number], duel.theirs.volley.shots[duel.plans.waves[0]]
    return unshaded(shot, plan.low, plan.high)
