"""Our own shots: the aims, and learning where the enemy is when a wave reaches it."""

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord
from tankq.env.robot.senses.habits import peak, recall, remember
from tankq.env.robot.senses.state import AIM_COUNT, MAX_WAVES, Aim
from tankq.env.robot.senses.tracking import enemy_motion, my_motion
from tankq.env.robot.senses.waves import (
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


@kernel
def aim_factor(senses: AnyRecord, memory: AnyRecord, wave: AnyRecord, target: AnyRecord, aim: int) -> float:
    if aim == Aim.HEAD_ON:
        return 0.0
    if aim <= Aim.CIRCULAR:
        return leading_factor(wave, target, target.turning if aim == Aim.CIRCULAR else 0.0)
    recall(memory.enemy_visits if aim == Aim.HABIT else memory.enemy_recent, wave, senses.profile)
    return peak(senses.profile)


@kernel
def best_rated_aim(memory: AnyRecord) -> int:
    best = FIRST_RATED_AIM
    for aim in range(FIRST_RATED_AIM, AIM_COUNT):
        if memory.aim_ratings[aim].value > memory.aim_ratings[best].value:
            best = aim
    return best


@kernel
def send_wave(senses: AnyRecord, memory: AnyRecord, fired_power: float, rate_aims: bool) -> None:
    """Send a wave with the bullet just fired, or one without if it is time."""
    if senses.scan_time < senses.time or (
        fired_power == 0 and senses.time < senses.last_wave_time + WAVE_INTERVAL
    ):
        return
    senses.last_wave_time = senses.time
    wave, me, target = next_wave(senses.outgoing), my_motion(senses), enemy_motion(senses, 1)
    launch(wave, me.x, me.y, senses.time, fired_power if fired_power > 0 else USUAL_POWER, target)
    classify(wave, target)
    wave.real = fired_power > 0
    wave.chance = hit_chance(memory.aim_ratings[senses.aim], memory.rated_width, wave.half_width)
    wave.rated = rate_aims and wave.real  # a target that dodges shots is easy to hit with no bullet
    if wave.rated:
        for aim in range(FIRST_RATED_AIM, AIM_COUNT):
            wave.aims[aim] = aim_factor(senses, memory, wave, target, aim)


@kernel
def watch_own_waves(senses: AnyRecord, memory: AnyRecord) -> None:
    waves, enemy = senses.outgoing, enemy_motion(senses)
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live and gap(wave, enemy.x, enemy.y, senses.time) <= 0:
            wave.live = False
            factor = place_factor(wave, enemy.x, enemy.y)
            remember(memory.enemy_visits, wave, factor)
            if wave.real:
                remember(memory.enemy_recent, wave, factor)
            if wave.rated:
                update_average(memory.rated_width, min(wave.half_width, 1.0), RATING_DEPTH)
                for aim in range(FIRST_RATED_AIM, AIM_COUNT):
                    hit = abs(factor - wave.aims[aim]) < wave.half_width
                    update_average(memory.aim_ratings[aim], 1.0 if hit else 0.0, RATING_DEPTH)
    forget_spent(waves)
