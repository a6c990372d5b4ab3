"""What the duel robot does after each tick: launch waves, learn from those that break, and plan its moves."""

import math

from tankq.core.jit import kernel
from tankq.core.state import clear
from tankq.env.engine.state import Event, Tank, TankEvent
from tankq.env.robot.duel.launching import add_shot, add_virtual_wave, prepare_shot, track_target
from tankq.env.robot.duel.neighbours import log_wave
from tankq.env.robot.duel.plans import TICKS
from tankq.env.robot.duel.shadows import cast_all_shadows
from tankq.env.robot.duel.shooter import (
    break_shot,
    break_virtual_waves,
    drop_finished_shots,
    end_shot,
    find_shot,
    get_shot,
    hit_rate,
)
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.duel.surfing import make_plans, plan_to_stand
from tankq.env.robot.duel.targeting import learn_factor, learn_miss, predict
from tankq.env.robot.duel.virtual_guns import Method
from tankq.env.robot.duel.waves import arrival_time, factor_along
from tankq.env.robot.senses.tracking import enemy_motion, my_motion, start_senses, track

VIRTUAL_WAVE_INTERVAL = 3  # ticks. They gather data far more quickly than real shots do
OPENING_TICKS = 10  # of a round, in which none is launched
PASSING_TICKS = 2.0  # so long after a wave has broken, it has cleared the tank's hit box


@kernel
def start_round(duel: Duel, tank: Tank) -> None:
    start_senses(duel.senses, tank)
    clear(duel.ours.waves)
    clear(duel.theirs.waves)
    plan_to_stand(duel.surfing)
    duel.hit_rate_lead = hit_rate(duel.ours) - hit_rate(duel.theirs)
    duel.gun.aimed_power, duel.way, duel.round_value = 0.0, 1.0, math.nan


@kernel
def sense(duel: Duel, tank: Tank) -> None:
    track(duel.senses, tank)
    _launch_waves(duel, tank)
    for index in range(tank.event_count):
        event = tank.events[index]
        if event.kind == Event.BULLET_HIT or event.kind == Event.BULLET_HIT_BULLET:
            _see_own_bullet(duel, event, tank.time)
        if event.kind == Event.HIT_BY_BULLET or event.kind == Event.BULLET_HIT_BULLET:
            _see_enemy_bullet(duel, event, tank.time)
    _follow_own_shots(duel, tank.time)
    _follow_enemy_shots(duel, tank.time)
    if tank.time % TICKS == 0:
        make_plans(duel.surfing, duel.theirs, tank, enemy_motion(duel.senses))


@kernel
def _launch_waves(duel: Duel, tank: Tank) -> None:
    """The enemy's shot, if it has fired, and the virtual waves. The gun launches our own shots."""
    senses, ours, theirs, time = duel.senses, duel.ours, duel.theirs, tank.time
    track_target(ours.waves, enemy_motion(senses), time)
    track_target(theirs.waves, my_motion(senses), time)
    # A shot that shows now was fired a tick ago, and aimed the tick before that.
    enemy, me = enemy_motion(senses, 1), my_motion(senses, 2)
    if senses.enemy_shot > 0:
        shot = prepare_shot(theirs.waves, enemy.x, enemy.y, time - 1, senses.enemy_shot, me, tank.arena)
        add_shot(theirs, shot)
        predict(theirs.targeting, shot)
        cast_all_shadows(ours.waves, shot)
    if (
        time % VIRTUAL_WAVE_INTERVAL == 0
        and tank.scanned
        and time > OPENING_TICKS
        and senses.enemy_energy > 0
    ):
        add_virtual_wave(theirs, enemy, me, time - 1, tank.arena)
        add_virtual_wave(ours, my_motion(senses), enemy, time, tank.arena)


@kernel
def _see_own_bullet(duel: Duel, event: TankEvent, time: int) -> None:
    ours = duel.ours
    number = find_shot(ours.waves, event.x, event.y, event.power, time)
    if number >= 0:
        shot = get_shot(ours.waves, number)
        shot.end_time = time
        factor = factor_along(shot.wave, shot.east, shot.north)
        log_wave(ours.targeting.logs[Method.HITS.value], shot.wave, factor)
        end_shot(ours, shot, event.kind == Event.BULLET_HIT)


@kernel
def _see_enemy_bullet(duel: Duel, event: TankEvent, time: int) -> None:
    """Learn where it was aimed, and with that, predict the enemy's other shots again."""
    theirs, waves = duel.theirs, duel.theirs.waves
    number = find_shot(waves, event.x, event.y, event.enemy_power, time)
    if number >= 0:
        shot = get_shot(waves, number)
        factor = factor_along(shot.wave, math.sin(event.heading), math.cos(event.heading))
        learn_factor(theirs.targeting, shot, factor)
        log_wave(theirs.targeting.logs[Method.HITS.value], shot.wave, factor)
        end_shot(theirs, shot, event.kind == Event.HIT_BY_BULLET)
    for number in range(waves.first_shot, waves.shot_count):
        shot = get_shot(waves, number)
        if shot.flying and not shot.wave.broken:
            predict(theirs.targeting, shot)
            cast_all_shadows(duel.ours.waves, shot)


@kernel
def _follow_own_shots(duel: Duel, time: int) -> None:
    ours, enemy = duel.ours, enemy_motion(duel.senses)
    break_virtual_waves(ours, enemy, time)
    for number in range(ours.waves.first_shot, ours.waves.shot_count):
        shot = get_shot(ours.waves, number)
        ticks_ago = time - arrival_time(shot.wave, enemy.x, enemy.y)
        if ticks_ago >= 0 and not shot.wave.broken:
            break_shot(ours, shot, enemy, ticks_ago)
            learn_factor(ours.targeting, shot, (shot.low + shot.high) / 2)
        if ticks_ago >= PASSING_TICKS and shot.flying:
            end_shot(ours, shot, False)
    drop_finished_shots(ours.waves)


@kernel
def _follow_enemy_shots(duel: Duel, time: int) -> None:
    theirs, me = duel.theirs, my_motion(duel.senses)
    break_virtual_waves(theirs, me, time)
    for number in range(theirs.waves.first_shot, theirs.waves.shot_count):
        shot = get_shot(theirs.waves, number)
        ticks_ago = time - arrival_time(shot.wave, me.x, me.y)
        if ticks_ago >= 0 and not shot.wave.broken:
            break_shot(theirs, shot, me, ticks_ago)
        if ticks_ago >= PASSING_TICKS and shot.flying:
            learn_miss(theirs.targeting, shot)
            end_shot(theirs, shot, False)
    drop_finished_shots(theirs.waves)
