"""The actions, and the orders that they stand for."""

from tankq.core.jit import kernel
from tankq.core.rng import Rng
from tankq.env.engine.state import Tank
from tankq.env.geometry import relative
from tankq.env.robot.duel.gun import aim
from tankq.env.robot.duel.orbit import HERE, SPACING, drive
from tankq.env.robot.duel.plans import MOVES, surfed_shot
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.senses.tracking import enemy_motion, my_motion
from tankq.env.robot.steering import lock_radar, search
from tankq.env.rules import MIN_POWER

POWERS = (0.0, 0.15, 0.5, 1.0, 1.45, 1.95, 2.45, 3.0)
SHADOW_WEIGHTS = (0.0, 1.3, 4.0)  # for each option of `aim`
BRANCHES = {
    "move": ("far back", "back", "middle", "ahead", "far ahead"),
    "power": ("hold", *map(str, POWERS[1:])),
    "aim": ("to hit", "both", "to cover"),
}
ENERGY_RESERVE = 0.1


@kernel
def begin(duel: Duel, tank: Tank, action: int) -> None:
    rest, aiming = divmod(action, len(SHADOW_WEIGHTS))
    move, power = divmod(rest, len(POWERS))
    choose(duel, plan_of(duel, move), POWERS[power], SHADOW_WEIGHTS[aiming])


@kernel
def plan_of(duel: Duel, move: int) -> int:
    """Moves run from the furthest back to the furthest ahead, so that left and right are learned as one."""
    return int(duel.surfing.moves[move if my_motion(duel.senses).direction > 0 else MOVES - 1 - move])


@kernel
def choose(duel: Duel, plan: int, power: float, shadow_weight: float) -> None:
    duel.choice.plan, duel.choice.power, duel.choice.shadow_weight = plan, power, shadow_weight
    if duel.surfing.wave_count > 0:
        shot = surfed_shot(duel.surfing, duel.theirs, 0)
        shot.hit_chance = duel.surfing.plans[plan].hit_chance


@kernel
def give_orders(duel: Duel, tank: Tank, rng: Rng) -> None:
    lock_radar(duel.senses, tank)
    if duel.senses.found:
        _follow_plan(duel, tank)
        _aim_or_fire(duel, tank)
    search(duel.senses, tank)


@kernel
def _follow_plan(duel: Duel, tank: Tank) -> None:
    plan = duel.surfing.plans[duel.choice.plan]
    throttle = plan.first_throttle if tank.time < plan.switch_time else plan.second_throttle
    if tank.time >= plan.end_time:  # the wave has passed, so head for the goal on the next one
        to_goal = (plan.goal - HERE) * SPACING - plan.travel
        throttle = 1.0 if to_goal > 2 * SPACING else -1.0 if to_goal < -2 * SPACING else 0.0
    if throttle != 0:
        duel.way = throttle
    drive(duel.surfing.orbit, tank, my_motion(duel.senses), duel.way, throttle != 0)


@kernel
def _aim_or_fire(duel: Duel, tank: Tank) -> None:
    """No shot is stronger than a kill needs, or leaves the tank disabled."""
    senses, gun, enemy = duel.senses, duel.gun, enemy_motion(duel.senses)
    tank.orders.turn_gun = relative(enemy.bearing - tank.gun_heading)
    lethal = min(senses.enemy_energy / 4, (senses.enemy_energy + 2) / 6) + 0.01  # inverts `bullet_damage`
    power = min(duel.choice.power, max(lethal, MIN_POWER), tank.energy - ENERGY_RESERVE)
    if gun.aimed_power > 0:
        if tank.energy > gun.aimed_power:
            tank.orders.fire = gun.aimed_power
        gun.aimed_power = 0.0
    elif power >= MIN_POWER and tank.gun_heat <= tank.arena.cooling_rate and tank.scanned:
        aim(gun, duel.ours, duel.theirs, duel.surfing, tank, enemy, power, duel.choice.shadow_weight)
