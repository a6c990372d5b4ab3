"""The enemy's shots: noticing them by its energy, and remembering where they went."""

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord
from tankq.env import rules
from tankq.env.engine.state import Event
from tankq.env.robot.senses.habits import add_bump, add_peaks, peakedness, recall, remember
from tankq.env.robot.senses.state import MAX_WAVES, SIMPLE_AIMS, Aim
from tankq.env.robot.senses.tracking import enemy_motion, my_motion
from tankq.env.robot.senses.waves import (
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

POWER_TOLERANCE = 0.005
MATCH_DISTANCE = 50.0  # between a wave and a bullet taken to be on it
ENEMY_AIM_DEPTH, HIT_RATE_DEPTH = 8.0, 100.0


@kernel
def watch_enemy_fire(senses: AnyRecord, memory: AnyRecord, tank: AnyRecord) -> None:
    """Follow the enemy's energy. A drop that no event explains is a shot."""
    for index in range(tank.event_count):
        event = tank.events[index]
        if event.kind == Event.BULLET_HIT:
            senses.enemy_energy -= rules.bullet_damage(event.power)
        elif event.kind == Event.HIT_ROBOT:
            senses.enemy_energy -= rules.RAM_DAMAGE
        elif event.kind == Event.HIT_BY_BULLET:
            senses.enemy_energy += rules.ENERGY_RETURN * event.power
    if tank.scanned:
        _notice_shot(senses, memory, senses.enemy_energy - tank.scan.energy)
        senses.enemy_energy = tank.scan.energy
    senses.enemy_heat = max(senses.enemy_heat - rules.COOLING_RATE, 0.0)

    for index in range(tank.event_count):
        event = tank.events[index]
        if event.kind == Event.HIT_BY_BULLET or event.kind == Event.BULLET_HIT_BULLET:
            _learn_from_bullet(senses, memory, event)
    _follow_waves(senses, memory, tank)


@kernel
def _notice_shot(senses: AnyRecord, memory: AnyRecord, drop: float) -> None:
    shooter = enemy_motion(senses, 1)
    if enemy_motion(senses).velocity == 0 and abs(shooter.velocity) > 2 + POWER_TOLERANCE:
        drop -= rules.wall_damage(min(abs(shooter.velocity) + 1, rules.MAX_SPEED))
    possible = rules.MIN_POWER - POWER_TOLERANCE < drop < rules.MAX_POWER + POWER_TOLERANCE
    if not possible or senses.enemy_heat > 1.5 * rules.COOLING_RATE:
        return
    senses.enemy_heat = rules.firing_heat(drop)
    wave, target = next_wave(senses.incoming), my_motion(senses, 2)
    launch(wave, shooter.x, shooter.y, senses.time - 1, drop, target)
    classify(wave, target)
    wave.real, wave.chance = True, hit_chance(memory.enemy_hit_rate, memory.exposed_width, wave.half_width)
    update_average(memory.exposed_width, min(wave.half_width, 1.0), HIT_RATE_DEPTH)
    wave.aims[Aim.HEAD_ON.value] = 0.0
    wave.aims[Aim.LINEAR.value] = leading_factor(wave, target, 0.0)
    wave.aims[Aim.CIRCULAR.value] = leading_factor(wave, target, target.turning)
    recall(memory.own_visits, wave, wave.visits)
    recall(memory.own_recent, wave, wave.recent)
    _assess_threat(wave, memory)


@kernel
def _assess_threat(wave: AnyRecord, memory: AnyRecord) -> None:
    """Where this enemy's bullets have gone before, and where the simple aims that explain them point now."""
    recall(memory.enemy_shots, wave, wave.threat)
    for aim in range(SIMPLE_AIMS):
        add_bump(wave.threat, memory.enemy_aims[aim].value ** 2, wave.aims[aim], wave.half_width)
    add_peaks(wave.threat, wave.visits, memory.enemy_aims[Aim.HABIT.value].value ** 3)
    add_peaks(wave.threat, wave.recent, memory.enemy_aims[Aim.RECENT.value].value ** 3)


@kernel
def _learn_from_bullet(senses: AnyRecord, memory: AnyRecord, event: AnyRecord) -> None:
    waves = senses.incoming
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        on_wave = abs(gap(wave, event.x, event.y, senses.time - 1)) < MATCH_DISTANCE
        if wave.live and on_wave and abs(wave.power - event.enemy_power) < POWER_TOLERANCE:
            factor = heading_factor(wave, event.heading)
            remember(memory.enemy_shots, wave, factor)
            for aim in range(SIMPLE_AIMS):
                explained = abs(factor - wave.aims[aim]) < wave.half_width
                update_average(memory.enemy_aims[aim], 1.0 if explained else 0.0, ENEMY_AIM_DEPTH)
            update_average(
                memory.enemy_aims[Aim.HABIT.value], peakedness(wave.visits, factor), 2 * ENEMY_AIM_DEPTH
            )
            update_average(
                memory.enemy_aims[Aim.RECENT.value], peakedness(wave.recent, factor), 2 * ENEMY_AIM_DEPTH
            )
            if event.kind == Event.HIT_BY_BULLET:
                update_average(memory.enemy_hit_rate, 1.0, HIT_RATE_DEPTH)
                _note_visit(wave, memory, my_motion(senses))
            wave.live = False
            break
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live:
            _assess_threat(wave, memory)


@kernel
def _note_visit(wave: AnyRecord, memory: AnyRecord, me: AnyRecord) -> None:
    if not wave.passed:
        wave.passed = True
        factor = place_factor(wave, me.x, me.y)
        remember(memory.own_visits, wave, factor)
        remember(memory.own_recent, wave, factor)


@kernel
def _follow_waves(senses: AnyRecord, memory: AnyRecord, tank: AnyRecord) -> None:
    waves = senses.incoming
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        ahead = gap(wave, tank.x, tank.y, senses.time)
        if wave.live and ahead < 0:
            _note_visit(wave, memory, my_motion(senses))
            if ahead < -MATCH_DISTANCE:
                wave.live = False
                update_average(memory.enemy_hit_rate, 0.0, HIT_RATE_DEPTH)
    forget_spent(waves)


@kernel
def soonest_wave(senses: AnyRecord, after: float) -> tuple[int, float]:
    """The slot of the first wave due more than `after` ticks from now, and its ticks: −1 if there is none."""
    waves, me = senses.incoming, my_motion(senses)
    soonest, least = 0, -1.0
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        ticks = gap(wave, me.x, me.y, senses.time) / wave.speed
        if wave.live and ticks > after and (least < 0 or ticks < least):
            soonest, least = number, ticks
    return soonest % MAX_WAVES, least
