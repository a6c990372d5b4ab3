"""The enemy's shots: following them as waves, and remembering where they went."""

from tankq.core.jit import kernel
from tankq.env.engine.state import Event, Tank, TankEvent
from tankq.env.robot.senses.habits import add_bump, add_peaks, peakedness, recall, remember, weigh
from tankq.env.robot.senses.state import (
    MAX_WAVES,
    SIMPLE_AIMS,
    Aim,
    Incoming,
    Motion,
    Senses,
    Wave,
    Waves,
)
from tankq.env.robot.senses.tracking import POWER_TOLERANCE, enemy_motion, my_motion
from tankq.env.robot.senses.waves import (
    FIRST_HIT_RATE,
    FIRST_WIDTH,
    PRIOR_WAVES,
    classify,
    forget_spent,
    gap,
    heading_factor,
    hit_chance,
    launch,
    leading_factor,
    next_wave,
    place_factor,
    update_average,
)

MATCH_DISTANCE = 50.0  # between a wave and a bullet taken to be on it
ENEMY_AIM_DEPTH, HIT_RATE_DEPTH = 8.0, 100.0
VISITS_TRUST, SHOTS_TRUST = (0.5, 2.0, 2.0, 2.0, 1.0, 1.0), (1.0, 2.0, 2.0, 2.0, 1.0, 1.0)
FIRST_ENEMY_AIMS = (0.7, 0.3, 0.3, 0.4, 0.4)  # most simple robots fire head-on


def prime_incoming(incoming: Incoming) -> None:
    """What a robot believes of the enemy's gun before a battle."""
    weigh(incoming.own_visits, VISITS_TRUST, 100)
    weigh(incoming.own_recent, VISITS_TRUST, 3)
    weigh(incoming.enemy_shots, SHOTS_TRUST, 8)
    for average, share in zip(incoming.enemy_aims, FIRST_ENEMY_AIMS, strict=True):
        average.value, average.count = share, 1
    incoming.enemy_hit_rate.value, incoming.enemy_hit_rate.count = FIRST_HIT_RATE, PRIOR_WAVES
    incoming.exposed_width.value, incoming.exposed_width.count = FIRST_WIDTH, PRIOR_WAVES


@kernel
def start_incoming(incoming: Incoming) -> None:
    incoming.waves.oldest = incoming.waves.launched = 0


@kernel
def watch_enemy_fire(senses: Senses, incoming: Incoming, tank: Tank) -> None:
    if senses.enemy_shot > 0:
        _launch_enemy_wave(senses, incoming)
    for index in range(tank.event_count):
        event = tank.events[index]
        if event.kind == Event.HIT_BY_BULLET or event.kind == Event.BULLET_HIT_BULLET:
            _learn_from_bullet(senses, incoming, event)
    _follow_waves(senses, incoming, tank)


@kernel
def _launch_enemy_wave(senses: Senses, incoming: Incoming) -> None:
    wave, shooter, target = next_wave(incoming.waves), enemy_motion(senses, 1), my_motion(senses, 2)
    launch(wave, shooter.x, shooter.y, senses.time - 1, senses.enemy_shot, target)
    classify(senses.arena, wave, target)
    wave.real = True
    wave.chance = hit_chance(incoming.enemy_hit_rate, incoming.exposed_width, wave.half_width)
    update_average(incoming.exposed_width, min(wave.half_width, 1.0), HIT_RATE_DEPTH)
    wave.aims[Aim.HEAD_ON.value] = 0.0
    wave.aims[Aim.LINEAR.value] = leading_factor(senses.arena, wave, target, 0.0)
    wave.aims[Aim.CIRCULAR.value] = leading_factor(senses.arena, wave, target, target.turning)
    recall(incoming.own_visits, wave.rows, wave.visits)
    recall(incoming.own_recent, wave.rows, wave.recent)
    _assess_threat(wave, incoming)


@kernel
def _assess_threat(wave: Wave, incoming: Incoming) -> None:
    """Where this enemy's bullets have gone before, and where the simple aims that explain them point now."""
    recall(incoming.enemy_shots, wave.rows, wave.threat)
    for aim in range(SIMPLE_AIMS):
        add_bump(wave.threat, incoming.enemy_aims[aim].value ** 2, wave.aims[aim], wave.half_width)
    add_peaks(wave.threat, wave.visits, incoming.enemy_aims[Aim.HABIT.value].value ** 3)
    add_peaks(wave.threat, wave.recent, incoming.enemy_aims[Aim.RECENT.value].value ** 3)


@kernel
def _learn_from_bullet(senses: Senses, incoming: Incoming, event: TankEvent) -> None:
    waves = incoming.waves
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        on_wave = abs(gap(wave, event.x, event.y, senses.time - 1)) < MATCH_DISTANCE
        if wave.live and on_wave and abs(wave.power - event.enemy_power) < POWER_TOLERANCE:
            factor = heading_factor(wave, event.heading)
            remember(incoming.enemy_shots, wave.rows, factor, wave.half_width)
            for aim in range(SIMPLE_AIMS):
                explained = abs(factor - wave.aims[aim]) < wave.half_width
                update_average(incoming.enemy_aims[aim], 1.0 if explained else 0.0, ENEMY_AIM_DEPTH)
            update_average(
                incoming.enemy_aims[Aim.HABIT.value], peakedness(wave.visits, factor), 2 * ENEMY_AIM_DEPTH
            )
            update_average(
                incoming.enemy_aims[Aim.RECENT.value], peakedness(wave.recent, factor), 2 * ENEMY_AIM_DEPTH
            )
            if event.kind == Event.HIT_BY_BULLET:
                update_average(incoming.enemy_hit_rate, 1.0, HIT_RATE_DEPTH)
                _note_visit(wave, incoming, my_motion(senses))
            wave.live = False
            break
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live:
            _assess_threat(wave, incoming)


@kernel
def _note_visit(wave: Wave, incoming: Incoming, me: Motion) -> None:
    if not wave.passed:
        wave.passed = True
        factor = place_factor(wave, me.x, me.y)
        remember(incoming.own_visits, wave.rows, factor, wave.half_width)
        remember(incoming.own_recent, wave.rows, factor, wave.half_width)


@kernel
def _follow_waves(senses: Senses, incoming: Incoming, tank: Tank) -> None:
    waves = incoming.waves
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        ahead = gap(wave, tank.x, tank.y, senses.time)
        if wave.live and ahead < 0:
            _note_visit(wave, incoming, my_motion(senses))
            if ahead < -MATCH_DISTANCE:
                wave.live = False
                update_average(incoming.enemy_hit_rate, 0.0, HIT_RATE_DEPTH)
    forget_spent(waves)


@kernel
def soonest_wave(senses: Senses, waves: Waves, after: float) -> tuple[int, float]:
    """The slot of the first wave due more than `after` ticks from now, and its ticks: −1 if there is none."""
    me = my_motion(senses)
    soonest, least = 0, -1.0
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        ticks = gap(wave, me.x, me.y, senses.time) / wave.speed
        if wave.live and ticks > after and (least < 0 or ticks < least):
            soonest, least = number, ticks
    return soonest % MAX_WAVES, least
