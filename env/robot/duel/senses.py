"""What the duel robot makes of each tick."""

import math

from tankq.core.jit import kernel
from tankq.core.state import clear
from tankq.env.engine.state import Event, Tank, TankEvent
from tankq.env.robot.duel.barrage import (
    BLANK_INTERVAL,
    MAX_SHOTS,
    add_shot,
    find_shot,
    follow_blanks,
    forget_spent,
    hit_rate,
    note_meeting,
    note_motion,
    prepare_shot,
    send_blank,
    settle,
)
from tankq.env.robot.duel.cases import remember
from tankq.env.robot.duel.forecast import Source, forecast, learn_miss, learn_place
from tankq.env.robot.duel.plans import TICKS, make_plans, plan_to_stand
from tankq.env.robot.duel.shadows import shade
from tankq.env.robot.duel.state import Duel
from tankq.env.robot.duel.waves import arrival, factor_along
from tankq.env.robot.senses.tracking import enemy_motion, my_motion, start_senses, track

PASSING_TICKS = 2.0  # after a wave has met a tank's centre, it has cleared the box


@kernel
def start_round(duel: Duel, tank: Tank) -> None:
    start_senses(duel.senses, tank)
    clear(duel.ours.volley)
    clear(duel.theirs.volley)
    plan_to_stand(duel.plans)
    duel.edge = hit_rate(duel.ours) - hit_rate(duel.theirs)
    duel.gun.loaded, duel.choice.way, duel.worth = 0.0, 1.0, math.nan


@kernel
def sense(duel: Duel, tank: Tank) -> None:
    senses = duel.senses
    track(senses, tank)
    note_motion(duel.ours.volley, enemy_motion(senses), tank.time)
    note_motion(duel.theirs.volley, my_motion(senses), tank.time)
    power = senses.enemy_shot
    shooter, target = enemy_motion(senses, 1), my_motion(senses, 2)
    if power > 0:
        shot = prepare_shot(
            duel.theirs.volley, shooter.x, shooter.y, tank.time - 1, power, target, tank.arena
        )
        add_shot(duel.theirs, shot)
        forecast(duel.theirs.forecaster, shot)
        shade(duel.ours.volley, shot)
    if tank.time % BLANK_INTERVAL == 0 and tank.scanned and tank.time > 10 and senses.enemy_energy > 0:
        send_blank(duel.theirs, shooter, target, tank.time - 1, tank.arena)
        send_blank(duel.ours, my_motion(senses), enemy_motion(senses, 1), tank.time, tank.arena)

    for index in range(tank.event_count):
        event = tank.events[index]
        if event.kind == Event.BULLET_HIT or event.kind == Event.BULLET_HIT_BULLET:
            _see_own_bullet(duel, event, tank.time)
        if event.kind == Event.HIT_BY_BULLET or event.kind == Event.BULLET_HIT_BULLET:
            _see_enemy_bullet(duel, event, tank.time)
    _follow_own_shots(duel, tank.time)
    _follow_enemy_shots(duel, tank.time)
    if tank.time % TICKS == 0:
        make_plans(duel.plans, duel.theirs, tank, enemy_motion(senses))


@kernel
def _see_own_bullet(duel: Duel, event: TankEvent, time: int) -> None:
    ours = duel.ours
    number = find_shot(ours.volley, event.x, event.y, event.power, time)
    if number >= 0:
        shot = ours.volley.shots[number % MAX_SHOTS]
        shot.end_time = time
        remember(
            ours.forecaster.cases[Source.BULLETS.value],
            shot.wave,
            factor_along(shot.wave, shot.east, shot.north),
        )
        settle(ours, shot, event.kind == Event.BULLET_HIT)


@kernel
def _see_enemy_bullet(duel: Duel, event: TankEvent, time: int) -> None:
    theirs, volley = duel.theirs, duel.theirs.volley
    number = find_shot(volley, event.x, event.y, event.enemy_power, time)
    if number >= 0:
        shot = volley.shots[number % MAX_SHOTS]
        factor = factor_along(shot.wave, math.sin(event.heading), math.cos(event.heading))
        learn_place(theirs.forecaster, shot, factor)
        remember(theirs.forecaster.cases[Source.BULLETS.value], shot.wave, factor)
        settle(theirs, shot, event.kind == Event.HIT_BY_BULLET)
    for number in range(volley.first_shot, volley.shot_count):
        shot = volley.shots[number % MAX_SHOTS]
        if shot.flying and not shot.wave.met:
            forecast(theirs.forecaster, shot)
            shade(duel.ours.volley, shot)


@kernel
def _follow_own_shots(duel: Duel, time: int) -> None:
    ours, enemy = duel.ours, enemy_motion(duel.senses)
    follow_blanks(ours, enemy, time)
    for number in range(ours.volley.first_shot, ours.volley.shot_count):
        shot = ours.volley.shots[number % MAX_SHOTS]
        late = time - arrival(shot.wave, enemy.x, enemy.y)
        if late >= 0 and not shot.wave.met:
            note_meeting(ours, shot, enemy, late)
            learn_place(ours.forecaster, shot, (shot.low + shot.high) / 2)
        if late >= PASSING_TICKS and shot.flying:
            settle(ours, shot, False)
    forget_spent(ours.volley)


@kernel
def _follow_enemy_shots(duel: Duel, time: int) -> None:
    theirs, me = duel.theirs, my_motion(duel.senses)
    follow_blanks(theirs, me, time)
    for number in range(theirs.volley.first_shot, theirs.volley.shot_count):
        shot = theirs.volley.shots[number % MAX_SHOTS]
        late = time - arrival(shot.wave, me.x, me.y)
        if late >= 0 and not shot.wave.met:
            note_meeting(theirs, shot, me, late)
        if late >= PASSING_TICKS and shot.flying:
            learn_miss(theirs.forecaster, shot)
            settle(theirs, shot, False)
    forget_spent(theirs.volley)
