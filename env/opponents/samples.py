"""Robocode's eleven sample robots. Each is a function that plans its answer to a cue: see `program`."""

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
    Program,
    Step,
    Stopped,
    next_cue,
    plan,
    queue_events,
)
from tankq.env.robot.interface import Robot

AHEAD, TURN, TURN_GUN, FIRE, FIRE_IF_COLD, RESCAN, STOP, RESUME, EXECUTE = map(int, Step)


class Sample(IntEnum):
    SittingDuck = 0
    SpinBot = 1
    Crazy = 2
    VelociRobot = 3
    Tracker = 4  # from here on they extend Robot, and not AdvancedRobot
    Walls = 5
    RamFire = 6
    Fire = 7
    TrackFire = 8
    Corners = 9
    MyFirstRobot = 10


class SampleState(Record):
    sample: int
    losses: int
    paused: Stopped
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
    sample, program = state.sample, state.program
    queue_events(program, tank)
    while True:
        slot = next_cue(program, state.paused, tank)
        if slot == WAIT:
            return
        cue = program.queue[slot]
        if sample == Sample.SpinBot:
            spin_bot(program, tank, cue)
        elif sample == Sample.Crazy:
            crazy(program, tank, cue)
        elif sample == Sample.VelociRobot:
            veloci_robot(program, tank, cue)
        elif sample == Sample.Tracker:
            tracker(program, tank, cue)
        elif sample == Sample.Walls:
            walls(program, tank, cue)
        elif sample == Sample.RamFire:
            ram_fire(program, cue)
        elif sample == Sample.Fire:
            fire(program, tank, cue)
        elif sample == Sample.TrackFire:
            track_fire(program, tank, cue)
        elif sample == Sample.Corners:
            corners(program, tank, cue, state.losses)
        elif sample == Sample.MyFirstRobot:
            my_first_robot(program, cue)
        elif cue.kind == ROUTINE:  # SittingDuck
            plan(program, EXECUTE, 0.0)
        program.beat += cue.kind == ROUTINE


@kernel
def short_way(degrees: float) -> float:
    """The same angle, from −180 to 180."""
    return degrees - 360 * math.floor((degrees + 180) / 360)


@kernel
def gun_offset(tank: Tank, cue: Cue) -> float:
    """How far the gun must turn to point at the cue's bearing."""
    return short_way(math.degrees(tank.heading) + cue.bearing - math.degrees(tank.gun_heading))


@kernel
def spin_bot(program: Program, tank: Tank, cue: Cue) -> None:
    """Drives in circles and fires hard at whatever passes its gun."""
    if cue.kind == ROUTINE:
        tank.orders.turn, tank.orders.max_velocity = math.radians(10_000), 5.0
        plan(program, AHEAD, 10_000.0)
    elif cue.kind == Event.SCAN or (cue.kind == Event.HIT_ROBOT and abs(cue.bearing) < 10):
        plan(program, FIRE, 3.0)
    if cue.kind == Event.HIT_ROBOT and cue.my_fault:
        plan(program, TURN, 10.0)


@kernel
def crazy(program: Program, tank: Tank, cue: Cue) -> None:
    """Weaves at full speed, and reverses when it runs into something. `amount` is its last drive order."""
    if cue.kind == ROUTINE:
        if program.beat % 3 == 0:
            tank.orders.ahead = program.amount = 40_000.0
        program.awaits_turn = True
        plan(program, TURN, (90.0, -180.0, 180.0)[program.beat % 3])
    elif cue.kind == Event.SCAN:
        plan(program, FIRE, 1.0)
    elif cue.kind == Event.HIT_WALL or (cue.kind == Event.HIT_ROBOT and cue.my_fault):
        tank.orders.ahead = program.amount = -program.amount


@kernel
def veloci_robot(program: Program, tank: Tank, cue: Cue) -> None:
    """Shuttles to and fro with a spinning gun, and curves once it is hit. `amount` is its wanted speed."""
    if cue.kind == ROUTINE:
        if program.beat % 64 == 0:
            program.amount, program.turn_rate = 4.0, 0.0
        elif program.beat % 64 == 32:
            program.amount = -6.0
        tank.orders.max_velocity, tank.orders.ahead = abs(program.amount), math.copysign(1e9, program.amount)
        tank.orders.turn, tank.orders.turn_gun = math.radians(program.turn_rate), math.radians(15)
        plan(program, EXECUTE, 0.0)
    elif cue.kind == Event.SCAN:
        plan(program, FIRE, 1.0)
    elif cue.kind == Event.HIT_BY_BULLET:
        program.turn_rate = 5.0
    elif cue.kind == Event.HIT_WALL:
        program.amount = -program.amount


@kernel
def tracker(program: Program, tank: Tank, cue: Cue) -> None:
    """Walks up to the enemy and fires from close by. It has swung its gun by `amount`, `count` times."""
    if cue.kind == ROUTINE:
        program.count += program.beat > 0
        if program.beat == 0 or program.count > 2:
            program.amount = -10.0 if 2 < program.count < 6 else 10.0
        plan(program, TURN_GUN, program.amount)
    elif cue.kind == Event.SCAN:
        program.count, program.amount = 0, gun_offset(tank, cue)
        plan(program, TURN_GUN, program.amount)
        if cue.distance > 150:
            plan(program, TURN, cue.bearing)
            plan(program, AHEAD, cue.distance - 140)
        else:
            plan(program, FIRE, 3.0)
            if cue.distance < 100:
                plan(program, AHEAD, -40.0 if -90 < cue.bearing <= 90 else 40.0)
            plan(program, RESCAN, 0.0)
    elif cue.kind == Event.HIT_ROBOT:
        program.amount = gun_offset(tank, cue)
        plan(program, TURN_GUN, program.amount)
        plan(program, FIRE, 3.0)
        plan(program, AHEAD, -50.0)


@kernel
def walls(program: Program, tank: Tank, cue: Cue) -> None:
    """Laps the field along the walls, gun inwards. `flag` is whether it looks again after a shot."""
    if cue.kind == ROUTINE:
        program.flag = program.beat == 1 or (program.beat > 0 and program.beat % 2 == 0)
        if program.beat == 0:
            plan(program, TURN, -(math.degrees(tank.heading) % 90))
        elif program.beat == 1:
            plan(program, TURN_GUN, 90.0)
        if program.beat % 2 == 0:
            plan(program, AHEAD, max(tank.arena.width, tank.arena.height))
        else:
            plan(program, TURN, 90.0)
    elif cue.kind == Event.SCAN:
        plan(program, FIRE, 2.0)
        if program.flag:
            plan(program, RESCAN, 0.0)
    elif cue.kind == Event.HIT_ROBOT:
        plan(program, AHEAD, -100.0 if abs(cue.bearing) < 90 else 100.0)


@kernel
def ram_fire(program: Program, cue: Cue) -> None:
    """Charges, and shoots only on contact, sparing the enemy for a ram kill. `flag` means searching left."""
    if cue.kind == ROUTINE:
        plan(program, TURN, -5.0 if program.flag else 5.0)
    elif cue.kind == Event.SCAN or cue.kind == Event.HIT_ROBOT:
        program.flag = cue.bearing < 0
        plan(program, TURN, cue.bearing)
        if cue.kind == Event.SCAN:
            plan(program, AHEAD, cue.distance + 5)
            plan(program, RESCAN, 0.0)
            return
        for energy, power in ((16.0, 3.0), (10.0, 2.0), (4.0, 1.0), (2.0, 0.5), (0.4, 0.1)):
            if cue.energy > energy:
                plan(program, FIRE, power)
                break
        plan(program, AHEAD, 40.0)


@kernel
def fire(program: Program, tank: Tank, cue: Cue) -> None:
    """Stands and sweeps its gun, and hops aside when hit. `flag` means that the next hop is backwards."""
    if cue.kind == ROUTINE:
        plan(program, TURN_GUN, 5.0)
    elif cue.kind == Event.SCAN:
        plan(program, FIRE, 3.0 if cue.distance < 50 and tank.energy > 50 else 1.0)
        plan(program, RESCAN, 0.0)
    elif cue.kind == Event.HIT_BY_BULLET:
        plan(program, TURN, short_way(cue.heading + 90 - math.degrees(tank.heading)))
        plan(program, AHEAD, -50.0 if program.flag else 50.0)
        plan(program, RESCAN, 0.0)
        program.flag = not program.flag
    elif cue.kind == Event.HIT_ROBOT:
        plan(program, TURN_GUN, gun_offset(tank, cue))
        plan(program, FIRE, 3.0)


@kernel
def track_fire(program: Program, tank: Tank, cue: Cue) -> None:
    """Never moves. It keeps its gun on the enemy, and fires harder the better its aim."""
    if cue.kind == ROUTINE:
        plan(program, TURN_GUN, 10.0)
    elif cue.kind == Event.SCAN:
        error = gun_offset(tank, cue)
        plan(program, TURN_GUN, error)
        if abs(error) <= 3:
            plan(program, FIRE_IF_COLD, 3 - abs(error))
        if error == 0:
            plan(program, RESCAN, 0.0)


@kernel
def corners(program: Program, tank: Tank, cue: Cue, losses: int) -> None:
    """Runs to a corner, the next one after each lost round, and sweeps the field from there."""
    if cue.kind == ROUTINE:
        if program.beat == 0:
            plan(program, TURN, short_way(90 * losses - math.degrees(tank.heading)))
        elif program.beat == 1:
            plan(program, AHEAD, 5000.0)
            plan(program, TURN, -90.0)
            plan(program, AHEAD, 5000.0)
            plan(program, TURN_GUN, -90.0)
        else:
            plan(program, TURN_GUN, -3.0 if (program.beat - 2) % 60 < 30 else 3.0)
    elif cue.kind == Event.SCAN:
        power = 1.0 if cue.distance > 200 or tank.energy < 15 else 2.0 if cue.distance > 50 else 3.0
        if program.beat <= 1:  # still in its first turn
            plan(program, FIRE, power)
        else:
            plan(program, STOP, 0.0)
            plan(program, FIRE, power)
            plan(program, RESCAN, 0.0)
            plan(program, RESUME, 0.0)


@kernel
def my_first_robot(program: Program, cue: Cue) -> None:
    """A see-saw that spins its gun at each end, and turns side-on when hit."""
    if cue.kind == ROUTINE:
        plan(program, AHEAD, 100.0 if program.beat % 2 == 0 else -100.0)
        plan(program, TURN_GUN, 360.0)
    elif cue.kind == Event.SCAN:
        plan(program, FIRE, 1.0)
    elif cue.kind == Event.HIT_BY_BULLET:
        plan(program, TURN, cue.bearing - 90)
