"""Our own shots: the aims, and learning where the enemy is when a wave reaches it."""

import math

from tankq.core.jit import kernel
from tankq.env import rules
from tankq.env.engine.state import Tank
from tankq.env.geometry import clamp
from tankq.env.robot.senses.habits import peak, recall, remember, weigh
from tankq.env.robot.senses.state import (
    AIM_COUNT,
    MAX_WAVES,
    Aim,
    Motion,
    Outgoing,
    Senses,
    Wave,
)
from tankq.env.robot.senses.tracking import enemy_motion, my_motion
from tankq.env.robot.senses.waves import (
    FIRST_HIT_RATE,
    FIRST_WIDTH,
    PRIOR_WAVES,
    classify,
    forget_spent,
    gap,
    hit_chance,
    launch,
    leading_factor,
    next_wave,
    place_factor,
    update_average,
)

FIRST_RATED_AIM = Aim.CIRCULAR.value
WAVE_INTERVAL = 5  # ticks between waves without a bullet, which learn just as well
RATING_DEPTH = 150.0
USUAL_POWER = 1.9
GUN_TRUST = (0.3, 1.0, 2.0, 2.0, 2.0, 3.0)  # in each segmentation


def prime_outgoing(outgoing: Outgoing) -> None:
    """What a robot believes of the enemy's movement before a battle."""
    weigh(outgoing.enemy_visits, GUN_TRUST, 200)
    weigh(outgoing.enemy_recent, GUN_TRUST, 4)
    for rating in outgoing.aim_ratings:
        rating.value, rating.count = FIRST_HIT_RATE, PRIOR_WAVES
    outgoing.rated_width.value, outgoing.rated_width.count = FIRST_WIDTH, PRIOR_WAVES


@kernel
def start_outgoing(outgoing: Outgoing) -> None:
    outgoing.waves.oldest = outgoing.waves.launched = outgoing.last_wave_time = outgoing.aim = 0
    outgoing.aimed_power = 0.0


@kernel
def aim_factor(senses: Senses, outgoing: Outgoing, wave: Wave, target: Motion, aim: int) -> float:
    if aim == Aim.HEAD_ON:
        return 0.0
    if aim <= Aim.CIRCULAR:
        return leading_factor(senses.arena, wave, target, target.turning if aim == Aim.CIRCULAR else 0.0)
    recall(outgoing.enemy_visits if aim == Aim.HABIT else outgoing.enemy_recent, wave.rows, outgoing.profile)
    return peak(outgoing.profile)


@kernel
def best_rated_aim(outgoing: Outgoing) -> int:
    best = FIRST_RATED_AIM
    for aim in range(FIRST_RATED_AIM, AIM_COUNT):
        if outgoing.aim_ratings[aim].value > outgoing.aim_ratings[best].value:
            best = aim
    return best


@kernel
def send_wave(senses: Senses, outgoing: Outgoing, tank: Tank, rate_aims: bool) -> None:
    """Send a wave with the bullet just ordered, or one without if it is time."""
    fired_power = 0.0
    if not math.isnan(tank.orders.fire) and tank.gun_heat == 0:
        fired_power = min(clamp(tank.orders.fire, rules.MIN_POWER, rules.MAX_POWER), tank.energy)
    if senses.scan_time < senses.time or (
        fired_power == 0 and senses.time < outgoing.last_wave_time + WAVE_INTERVAL
    ):
        return
    outgoing.last_wave_time = senses.time
    wave, me, target = next_wave(outgoing.waves), my_motion(senses), enemy_motion(senses, 1)
    launch(wave, me.x, me.y, senses.time, fired_power if fired_power > 0 else USUAL_POWER, target)
    classify(senses.arena, wave, target)
    wave.real = fired_power > 0
    wave.chance = hit_chance(outgoing.aim_ratings[outgoing.aim], outgoing.rated_width, wave.half_width)
    wave.rated = rate_aims and wave.real  # a target that dodges shots is easy to hit with no bullet
    if wave.rated:
        for aim in range(FIRST_RATED_AIM, AIM_COUNT):
            wave.aims[aim] = aim_factor(senses, outgoing, wave, target, aim)


@kernel
def watch_own_waves(senses: Senses, outgoing: Outgoing) -> None:
    waves, enemy = outgoing.waves, enemy_motion(senses)
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live and gap(wave, enemy.x, enemy.y, senses.time) <= 0:
            wave.live = False
            factor = place_factor(wave, enemy.x, enemy.y)
            remember(outgoing.enemy_visits, wave.rows, factor, wave.half_width)
            if wave.real:
                remember(outgoing.enemy_recent, wave.rows, factor, wave.half_width)
            if wave.rated:
                update_average(outgoing.rated_width, min(wave.half_width, 1.0), RATING_DEPTH)
                for aim in range(FIRST_RATED_AIM, AIM_COUNT):
                    hit = abs(factor - wave.aims[aim]) < wave.half_width
                    update_average(outgoing.aim_ratings[aim], 1.0 if hit else 0.0, RATING_DEPTH)
    forget_spent(waves)
