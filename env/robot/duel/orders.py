"""The actions, and the orders that they stand for."""

from tankq.core.jit import kernel
from tankq.core.rng import Rng
from tankq.env.engine.state import Tank
from tankq.env.geometry import relative
from tankq.env.robot.duel.gun import aim
from tankq.env.robot.duel.plans import MOVES
from tankq.env.robot.duel.route import HERE, SPACING, drive
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.senses.tracking import enemy_motion, my_motion
from tankq.env.robot.steering import lock_radar, search
from tankq.env.rules import MIN_POWER

POWERS = (0.0, 0.15, 0.5, 1.0, 1.45, 1.95, 2.45, 3.0)
COVERS = (0.0, 1.3, 4.0)  # what a bullet's shadow counts for, beside its chance of a hit
BRANCHES = {
    "move": ("far back", "back", "middle", "ahead", "far ahead"),
    "power": ("hold", *map(str, POWERS[1:])),
    "aim": ("to hit", "both", "to cover"),
}
ENERGY_RESERVE = 0.1


@kernel
def begin(duel: Duel, tank: Tank, action: int) -> None:
    rest, cover = divmod(action, len(COVERS))
    move, power = divmod(rest, len(POWERS))
    hold(duel, plan_of(duel, move), POWERS[power], COVERS[cover])


@kernel
def plan_of(duel: Duel, move: int) -> int:
    """Moves run from the furthest back to the furthest ahead, so that left and right are learned as one."""
    return int(duel.plans.moves[move if my_motion(duel.senses).direction > 0 else MOVES - 1 - move])


@kernel
def hold(duel: Duel, plan: int, power: float, cover: float) -> None:
    duel.choice.plan, duel.choice.power, duel.choice.cover = plan, power, cover
    if duel.plans.wave_count > 0:
        duel.theirs.volley.shots[duel.plans.waves[0]].chance = duel.plans.plans[plan].chance


@kernel
def give_orders(duel: Duel, tank: Tank, rng: Rng) -> None:
    lock_radar(duel.senses, tank)
    if duel.senses.found:
        _follow_plan(duel, tank)
        _work_gun(duel, tank)
    search(duel.senses, tank)


@kernel
def _follow_plan(duel: Duel, tank: Tank) -> None:
    plan = duel.plans.plans[duel.choice.plan]
    throttle = plan.first if tank.time < plan.switch_time else plan.second
    if tank.time >= plan.end_time:
        onward = (plan.goal - HERE) * SPACING - plan.run
        throttle = 1.0 if onward > 2 * SPACING else -1.0 if onward < -2 * SPACING else 0.0
    if throttle != 0:
        duel.choice.way = throttle
    drive(duel.plans.route, tank, my_motion(duel.senses), duel.choice.way, throttle != 0)


@kernel
def _work_gun(duel: Duel, tank: Tank) -> None:
    """No shot is stronger than a kill needs, or leaves the tank disabled."""
    senses, gun, enemy = duel.senses, duel.gun, enemy_motion(duel.senses)
    tank.orders.turn_gun = relative(enemy.bearing - tank.gun_heading)
    lethal = min(senses.enemy_energy / 4, (senses.enemy_energy + 2) / 6) + 0.01
    power = min(duel.choice.power, max(lethal, MIN_POWER), tank.energy - ENERGY_RESERVE)
    if gun.loaded > 0:
        if tank.energy > gun.loaded:
            tank.orders.fire = gun.loaded
        gun.loaded = 0.0
    elif power >= MIN_POWER and tank.gun_heat <= tank.arena.cooling_rate and tank.scanned:
        aim(gun, duel.ours, duel.theirs, duel.plans, tank, enemy, power, duel.choice.cover)
