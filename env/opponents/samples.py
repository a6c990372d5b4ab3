"""Robocode's eleven sample robots. Each is asked for a plan, with the cue for its routine or for an event."""

import math
from enum import IntEnum

import numpy as np

from tankq.core.jit import kernel
from tankq.core.rng import Rng
from tankq.core.state import Record, clear
from tankq.env.engine.state import Event, Tank
from tankq.env.opponents.program import (
    ROUTINE,
    WAIT,
    Cue,
    Paused,
    Program,
    Step,
    next_cue,
    plan,
    queue_events,
)
from tankq.env.robot.interface import Robot

DRIVE, TURN, SWING_GUN, SHOOT, SHOOT_IF_COLD, LOOK, HALT, CARRY_ON, PAUSE = map(int, Step)


class Sample(IntEnum):
    SittingDuck = 0
    SpinBot = 1
    Crazy = 2
    VelociRobot = 3
    Tracker = 4  # from here on they are plain robots
    Walls = 5
    RamFire = 6
    Fire = 7
    TrackFire = 8
    Corners = 9
    MyFirstRobot = 10


class SampleState(Record):
    sample: int
    losses: int
    paused: Paused
    program: Program


def sample_robot(sample: Sample) -> Robot:
    def start_battle(state: SampleState, generator: np.random.Generator) -> None:
        state.sample = sample

    return Robot(SampleState, _give_orders, start_battle, _start_round, _count_losses, exportable=False)


@kernel
def _start_round(state: SampleState, tank: Tank) -> None:
    clear(state.program)
    tank.plain, tank.adjust_gun_for_body = state.sample >= Sample.Tracker, state.sample == Sample.Tracker
    tank.adjust_radar_for_gun = tank.adjust_radar_for_body = False


@kernel
def _count_losses(state: SampleState, tank: Tank) -> None:
    state.losses += tank.outcome < 0


@kernel
def _give_orders(state: SampleState, tank: Tank, rng: Rng) -> None:
    sample, bot = state.sample, state.program
    queue_events(bot, tank)
    while True:
        slot = next_cue(bot, state.paused, tank)
        if slot == WAIT:
            return
        cue = bot.queue[slot]
        if sample == Sample.SpinBot:
            spin_bot(bot, tank, cue)
        elif sample == Sample.Crazy:
            crazy(bot, tank, cue)
        elif sample == Sample.VelociRobot:
            veloci_robot(bot, tank, cue)
        elif sample == Sample.Tracker:
            tracker(bot, tank, cue)
        elif sample == Sample.Walls:
            walls(bot, tank, cue)
        elif sample == Sample.RamFire:
            ram_fire(bot, cue)
        elif sample == Sample.Fire:
            fire(bot, tank, cue)
        elif sample == Sample.TrackFire:
            track_fire(bot, tank, cue)
        elif sample == Sample.Corners:
            corners(bot, tank, cue, state.losses)
        elif sample == Sample.MyFirstRobot:
            my_first_robot(bot, cue)
        elif cue.kind == ROUTINE:  # SittingDuck
            plan(bot, PAUSE, 0.0)
        bot.beat += int(cue.kind == ROUTINE)


@kernel
def short_way(degrees: float) -> float:
    return degrees - 360 * math.floor((degrees + 180) / 360)


@kernel
def gun_offset(tank: Tank, cue: Cue) -> float:
    return short_way(math.degrees(tank.heading) + cue.bearing - math.degrees(tank.gun_heading))


@kernel
def spin_bot(bot: Program, tank: Tank, cue: Cue) -> None:
    """Drives in circles and fires hard at whatever passes its gun."""
    if cue.kind == ROUTINE:
        tank.orders.turn, tank.orders.max_velocity = math.radians(10_000), 5.0
        plan(bot, DRIVE, 10_000.0)
    elif cue.kind == Event.SCAN or (cue.kind == Event.HIT_ROBOT and abs(cue.bearing) < 10):
        plan(bot, SHOOT, 3.0)
    if cue.kind == Event.HIT_ROBOT and cue.my_fault:
        plan(bot, TURN, 10.0)


@kernel
def crazy(bot: Program, tank: Tank, cue: Cue) -> None:
    """Weaves at full speed, and reverses when it runs into something. `amount` is its last drive order."""
    if cue.kind == ROUTINE:
        if bot.beat % 3 == 0:
            tank.orders.ahead = bot.amount = 40_000.0
        bot.awaits_turn = True
        plan(bot, TURN, (90.0, -180.0, 180.0)[bot.beat % 3])
    elif cue.kind == Event.SCAN:
        plan(bot, SHOOT, 1.0)
    elif cue.kind == Event.HIT_WALL or (cue.kind == Event.HIT_ROBOT and cue.my_fault):
        tank.orders.ahead = bot.amount = -bot.amount


@kernel
def veloci_robot(bot: Program, tank: Tank, cue: Cue) -> None:
    """Shuttles to and fro with a spinning gun, and curves once it is hit. `amount` is its wanted speed."""
    if cue.kind == ROUTINE:
        if bot.beat % 64 == 0:
            bot.amount, bot.turn_rate = 4.0, 0.0
        elif bot.beat % 64 == 32:
            bot.amount = -6.0
        tank.orders.max_velocity, tank.orders.ahead = abs(bot.amount), math.copysign(1e9, bot.amount)
        tank.orders.turn, tank.orders.turn_gun = math.radians(bot.turn_rate), math.radians(15)
        plan(bot, PAUSE, 0.0)
    elif cue.kind == Event.SCAN:
        plan(bot, SHOOT, 1.0)
    elif cue.kind == Event.HIT_BY_BULLET:
        bot.turn_rate = 5.0
    elif cue.kind == Event.HIT_WALL:
        bot.amount = -bot.amount


@kernel
def tracker(bot: Program, tank: Tank, cue: Cue) -> None:
    """Walks up to the enemy and fires from close by. `amount` is its search swing, `count` counts them."""
    if cue.kind == ROUTINE:
        bot.count += bot.beat > 0
        if bot.beat == 0 or bot.count > 2:
            bot.amount = -10.0 if 2 < bot.count < 6 else 10.0
        plan(bot, SWING_GUN, bot.amount)
    elif cue.kind == Event.SCAN:
        bot.count, bot.amount = 0, gun_offset(tank, cue)
        plan(bot, SWING_GUN, bot.amount)
        if cue.distance > 150:
            plan(bot, TURN, cue.bearing)
            plan(bot, DRIVE, cue.distance - 140)
        else:
            plan(bot, SHOOT, 3.0)
            if cue.distance < 100:
                plan(bot, DRIVE, -40.0 if -90 < cue.bearing <= 90 else 40.0)
            plan(bot, LOOK, 0.0)
    elif cue.kind == Event.HIT_ROBOT:
        bot.amount = gun_offset(tank, cue)
        plan(bot, SWING_GUN, bot.amount)
        plan(bot, SHOOT, 3.0)
        plan(bot, DRIVE, -50.0)


@kernel
def walls(bot: Program, tank: Tank, cue: Cue) -> None:
    """Laps the field along the walls, gun inwards. `flag` is whether it looks again after a shot."""
    if cue.kind == ROUTINE:
        bot.flag = bot.beat == 1 or (bot.beat > 0 and bot.beat % 2 == 0)
        if bot.beat == 0:
            plan(bot, TURN, -(math.degrees(tank.heading) % 90))
        elif bot.beat == 1:
            plan(bot, SWING_GUN, 90.0)
        if bot.beat % 2 == 0:
            plan(bot, DRIVE, max(tank.arena.width, tank.arena.height))
        else:
            plan(bot, TURN, 90.0)
    elif cue.kind == Event.SCAN:
        plan(bot, SHOOT, 2.0)
        if bot.flag:
            plan(bot, LOOK, 0.0)
    elif cue.kind == Event.HIT_ROBOT:
        plan(bot, DRIVE, -100.0 if abs(cue.bearing) < 90 else 100.0)


@kernel
def ram_fire(bot: Program, cue: Cue) -> None:
    """Charges, and shoots only on contact, sparing the enemy for a ram kill. `flag` means searching left."""
    if cue.kind == ROUTINE:
        plan(bot, TURN, -5.0 if bot.flag else 5.0)
    elif cue.kind == Event.SCAN or cue.kind == Event.HIT_ROBOT:
        bot.flag = cue.bearing < 0
        plan(bot, TURN, cue.bearing)
        if cue.kind == Event.SCAN:
            plan(bot, DRIVE, cue.distance + 5)
            plan(bot, LOOK, 0.0)
            return
        for energy, power in ((16.0, 3.0), (10.0, 2.0), (4.0, 1.0), (2.0, 0.5), (0.4, 0.1)):
            if cue.energy > energy:
                plan(bot, SHOOT, power)
                break
        plan(bot, DRIVE, 40.0)


@kernel
def fire(bot: Program, tank: Tank, cue: Cue) -> None:
    """Stands and sweeps its gun, and hops aside when hit. `flag` means that the next hop is backwards."""
    if cue.kind == ROUTINE:
        plan(bot, SWING_GUN, 5.0)
    elif cue.kind == Event.SCAN:
        plan(bot, SHOOT, 3.0 if cue.distance < 50 and tank.energy > 50 else 1.0)
        plan(bot, LOOK, 0.0)
    elif cue.kind == Event.HIT_BY_BULLET:
        plan(bot, TURN, short_way(cue.heading + 90 - math.degrees(tank.heading)))
        plan(bot, DRIVE, -50.0 if bot.flag else 50.0)
        plan(bot, LOOK, 0.0)
        bot.flag = not bot.flag
    elif cue.kind == Event.HIT_ROBOT:
        plan(bot, SWING_GUN, gun_offset(tank, cue))
        plan(bot, SHOOT, 3.0)


@kernel
def track_fire(bot: Program, tank: Tank, cue: Cue) -> None:
    """Never moves. It keeps its gun on the enemy, and fires harder the better its aim."""
    if cue.kind == ROUTINE:
        plan(bot, SWING_GUN, 10.0)
    elif cue.kind == Event.SCAN:
        error = gun_offset(tank, cue)
        plan(bot, SWING_GUN, error)
        if abs(error) <= 3:
            plan(bot, SHOOT_IF_COLD, 3 - abs(error))
        if error == 0:
            plan(bot, LOOK, 0.0)


@kernel
def corners(bot: Program, tank: Tank, cue: Cue, losses: int) -> None:
    """Runs to a corner, the next one after each lost round, and sweeps the field from there."""
    if cue.kind == ROUTINE:
        if bot.beat == 0:
            plan(bot, TURN, short_way(90 * losses - math.degrees(tank.heading)))
        elif bot.beat == 1:
            plan(bot, DRIVE, 5000.0)
            plan(bot, TURN, -90.0)
            plan(bot, DRIVE, 5000.0)
            plan(bot, SWING_GUN, -90.0)
        else:
            plan(bot, SWING_GUN, -3.0 if (bot.beat - 2) % 60 < 30 else 3.0)
    elif cue.kind == Event.SCAN:
        power = 1.0 if cue.distance > 200 or tank.energy < 15 else 2.0 if cue.distance > 50 else 3.0
        if bot.beat <= 1:  # still in its first turn
            plan(bot, SHOOT, power)
        else:
            plan(bot, HALT, 0.0)
            plan(bot, SHOOT, power)
            plan(bot, LOOK, 0.0)
            plan(bot, CARRY_ON, 0.0)


@kernel
def my_first_robot(bot: Program, cue: Cue) -> None:
    """A see-saw that spins its gun at each end, and turns side-on when hit."""
    if cue.kind == ROUTINE:
        plan(bot, DRIVE, 100.0 if bot.beat % 2 == 0 else -100.0)
        plan(bot, SWING_GUN, 360.0)
    elif cue.kind == Event.SCAN:
        plan(bot, SHOOT, 1.0)
    elif cue.kind == Event.HIT_BY_BULLET:
        plan(bot, TURN, cue.bearing - 90)
