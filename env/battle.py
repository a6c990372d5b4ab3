"""A battle: an engine, and two equal seats for the players. A seat's robot sees only its own tank.

A tick is Robocode's unit of time, and a step is the few ticks for which an action is held.
The engine, the robots and their policies are reached through links, so this loop is the same for them all.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np

from tankq.core.jit import kernel
from tankq.core.links import Link, call
from tankq.core.rng import Rng, below
from tankq.core.state import Record
from tankq.env.engine.state import World, total_score
from tankq.env.robot.interface import Standing

NO_ACTION = -1


class Chooser(IntEnum):
    """Who picks a seat's actions."""

    NONE = 0  # its robot is scripted
    CALLER = 1  # of `step`, such as the user of a Gymnasium env
    POLICY = 2
    RANDOM = 3
    FIXED = 4


class Controls(Record):
    """A seat's links to its robot's kernels and to its policy."""

    start_round: Link
    give_orders: Link
    sense: Link
    observe: Link
    begin: Link
    reward: Link
    policy: Link
    chooser: int
    fixed_action: int
    action_count: int
    ticks: int  # for which an action is held


class CurrentStep(Record):
    action: int
    end: int  # the time at which it is over
    reward: float  # since it was last collected
    total: float  # of the round's rewards
    standing: Standing


class Progress(Record):
    """What lasts from round to round. `series` and `number` seed the battle, and `round` counts from 1."""

    rng: Rng
    series: np.uint64
    number: int
    round: int


class Battle(Record):
    place_tanks: Link
    play_tick: Link
    controls: Annotated[Sequence[Controls], 2]
    max_ticks: int
    progress: Progress
    steps: Annotated[Sequence[CurrentStep], 2]
    world: World


@kernel
def begin_round(battle: Battle) -> None:
    call(battle.place_tanks)
    battle.progress.round += 1
    for seat in range(2):
        controls, current, tank = battle.controls[seat], battle.steps[seat], battle.world.tanks[seat]
        current.action, current.end, current.reward, current.total = NO_ACTION, 0, 0.0, 0.0
        tank.adjust_gun_for_body = tank.adjust_radar_for_gun = tank.adjust_radar_for_body = True
        call(controls.start_round)
        if controls.chooser == Chooser.CALLER:
            call(controls.observe)


@kernel
def step(battle: Battle, action: int, ticks: int) -> tuple[float, bool, bool]:
    """Play some ticks, after changing the first seat's action unless it is NO_ACTION.

    Returns that seat's reward, terminated and truncated. Seats that the caller plays get new observations.
    """
    world = battle.world
    if action != NO_ACTION:
        begin_action(battle, 0, action)
    end = min(world.time + ticks, battle.max_ticks)
    while world.time < end and not world.over:
        for seat in range(2):
            _give_orders(battle, seat)
        call(battle.play_tick)
        for seat in range(2):
            _sense(battle, seat)
    for seat in range(2):
        if battle.controls[seat].chooser == Chooser.CALLER:
            call(battle.controls[seat].observe)
    reward, battle.steps[0].reward = battle.steps[0].reward, 0.0
    return reward, world.over, world.time >= battle.max_ticks and not world.over


@kernel
def begin_action(battle: Battle, seat: int, action: int) -> None:
    battle.steps[seat].action = action
    call(battle.controls[seat].begin, action)


@kernel
def _give_orders(battle: Battle, seat: int) -> None:
    controls, current = battle.controls[seat], battle.steps[seat]
    if battle.world.time == current.end:
        current.end += controls.ticks
        if controls.chooser == Chooser.POLICY:
            call(controls.observe)
            begin_action(battle, seat, int(call(controls.policy)))
        elif controls.chooser == Chooser.RANDOM:
            begin_action(battle, seat, below(battle.progress.rng, controls.action_count))
        elif controls.chooser == Chooser.FIXED:
            begin_action(battle, seat, controls.fixed_action)
    call(controls.give_orders)


@kernel
def _sense(battle: Battle, seat: int) -> None:
    controls, current, world = battle.controls[seat], battle.steps[seat], battle.world
    call(controls.sense)
    if world.time == current.end or world.over or world.time == battle.max_ticks:
        _update_standing(current.standing, world, seat)
        reward = call(controls.reward)
        current.reward += reward
        current.total += reward


@kernel
def _update_standing(standing: Standing, world: World, seat: int) -> None:
    own, other = world.scores[seat], world.scores[1 - seat]
    standing.energy, standing.enemy_energy = world.tanks[seat].energy, world.tanks[1 - seat].energy
    standing.dealt, standing.taken = own.dealt, other.dealt
    standing.score, standing.enemy_score = total_score(own), total_score(other)
    standing.outcome, standing.over = world.tanks[seat].outcome, world.over


@kernel
def observe(battle: Battle, seat: int) -> None:
    call(battle.controls[seat].observe)


@kernel
def summary(battle: Battle, seat: int) -> tuple[int, float, float, int, float]:
    """A seat's outcome, its score and the other's, the ticks played and its return."""
    world = battle.world
    own, other = total_score(world.scores[seat]), total_score(world.scores[1 - seat])
    return world.tanks[seat].outcome, own, other, world.time, battle.steps[seat].total
