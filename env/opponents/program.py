"""Robocode's blocking calls and event handlers, without threads. Angles are degrees, as in those calls.

A robot has a routine, the loop of its `run` method, and handlers for events. In place of blocking calls, each
adds steps to a short plan. A plan being carried out is an activity. An event of higher priority starts a new
activity on top of the stack, which suspends the one below.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record, clear
from tankq.env.engine.state import MAX_EVENTS, Event, Tank

ROUTINE = 0  # the kind of the cue for the routine's next plan. A cue's kind is also its priority
WAIT = -1  # in place of a cue: the robot has nothing to decide in this tick
MAX_STEPS, MAX_DEPTH, QUEUE_SIZE = 5, 5, 2 * MAX_EVENTS
_REACTED_TO = tuple(kind.value for kind in (Event.HIT_ROBOT, Event.HIT_WALL, Event.HIT_BY_BULLET))


class Step(IntEnum):
    """Robocode's blocking calls."""

    AHEAD = 0  # these three wait until they are done, and for at least a tick
    TURN = 1
    TURN_GUN = 2
    FIRE = 3  # the rest take one tick
    FIRE_IF_COLD = 4  # or none, if the gun is hot. It keeps 0.1 energy back.
    RESCAN = 5
    STOP = 6
    RESUME = 7
    EXECUTE = 8


class Cue(Record):
    """An event, or the call for the routine's next plan."""

    kind: int
    time: int
    bearing: float
    distance: float
    energy: float
    heading: float
    my_fault: bool


class Activity(Record):
    kind: int
    cue_time: int
    cue_bearing: float
    steps: Annotated[NDArray[np.int64], MAX_STEPS]
    amounts: Annotated[NDArray[np.float64], MAX_STEPS]
    planned: int
    started: int


class Program(Record):
    stack: Annotated[Sequence[Activity], MAX_DEPTH]
    depth: int
    queue: Annotated[Sequence[Cue], QUEUE_SIZE + 1]  # a ring of events, then the routine's cue
    front: int
    back: int
    moving: bool  # not stopped. A round begins stopped
    awaits_turn: bool  # it is in a waitFor, until its body has turned
    beat: int  # how many plans the routine has made
    # For the robot's own use.
    count: int
    amount: float
    turn_rate: float
    flag: bool


class Stopped(Record):
    """What was left to do at a STOP, for RESUME. It lasts from round to round."""

    ahead: float
    turn: float
    turn_gun: float


@kernel
def plan(program: Program, step: int, amount: float) -> None:
    """Add a step to the plan of the running activity."""
    activity = program.stack[program.depth]
    activity.steps[activity.planned], activity.amounts[activity.planned] = step, amount
    activity.planned += 1


@kernel
def queue_events(program: Program, tank: Tank) -> None:
    """Drop events from before the last tick, and queue this tick's by priority, with our own ram first."""
    while program.front < program.back and program.queue[program.front % QUEUE_SIZE].time < tank.time - 1:
        program.front += 1
    if tank.event_count > 0:
        for rank in range(2 * len(_REACTED_TO)):
            for index in range(tank.event_count):
                event = tank.events[index]
                own_ram = event.kind == Event.HIT_ROBOT and event.my_fault
                if event.kind == _REACTED_TO[rank // 2] and own_ram == (rank % 2 == 0):
                    cue = _enqueue(program, event.kind, tank.time, event.bearing, event.energy)
                    cue.heading, cue.my_fault = math.degrees(event.heading), own_ram
    if tank.scanned:
        cue = _enqueue(program, Event.SCAN.value, tank.time, tank.scan.bearing, tank.scan.energy)
        cue.distance = tank.scan.distance


@kernel
def _enqueue(program: Program, kind: int, time: int, bearing: float, energy: float) -> Cue:
    cue = program.queue[program.back % QUEUE_SIZE]
    program.back += 1
    cue.kind, cue.time, cue.bearing, cue.energy = kind, time, math.degrees(bearing), energy
    return cue


@kernel
def next_cue(program: Program, paused: Stopped, tank: Tank) -> int:
    """Run the program until the robot must make a plan or WAIT. Returns the cue's slot in the queue."""
    while True:
        activity, cue = program.stack[program.depth], program.queue[program.front % QUEUE_SIZE]
        if program.front < program.back and (activity.started > 0 or activity.planned == 0):
            rescanning = activity.started > 0 and activity.steps[activity.started - 1] == Step.RESCAN
            restart = rescanning and cue.kind == activity.kind == Event.SCAN
            if restart or cue.kind > activity.kind:
                program.front += 1
                program.depth += 0 if restart else 1
                reaction = program.stack[program.depth]
                clear(reaction)
                reaction.kind, reaction.cue_time, reaction.cue_bearing = cue.kind, cue.time, cue.bearing
                return int((program.front - 1) % QUEUE_SIZE)
        if _is_busy(activity, tank) or _start_step(program, paused, tank):
            if program.awaits_turn and tank.turn_remaining == 0 and math.isnan(tank.orders.turn):
                program.awaits_turn, tank.orders.rescan = False, True  # a quirk of Robocode's waitFor
            return WAIT
        if program.depth == 0:
            clear(activity)
            return QUEUE_SIZE
        program.depth -= 1


@kernel
def _is_busy(activity: Activity, tank: Tank) -> bool:
    step = activity.steps[activity.started - 1] if activity.started > 0 else Step.EXECUTE.value
    if step == Step.AHEAD:
        return tank.distance_remaining != 0
    if step == Step.TURN:
        return tank.turn_remaining != 0
    return bool(step == Step.TURN_GUN and tank.gun_turn_remaining != 0)


@kernel
def _start_step(program: Program, paused: Stopped, tank: Tank) -> bool:
    """Give the orders of the running activity's next step, if it has one."""
    activity, orders = program.stack[program.depth], tank.orders
    while activity.started < activity.planned:
        step, amount = activity.steps[activity.started], activity.amounts[activity.started]
        activity.started += 1
        if step == Step.AHEAD:
            orders.ahead = amount
        elif step == Step.TURN:
            orders.turn = math.radians(amount)
        elif step == Step.TURN_GUN:
            orders.turn_gun = math.radians(amount)
        elif step == Step.FIRE:
            orders.fire = amount
            if tank.plain and activity.kind == Event.SCAN and activity.cue_time == tank.time:
                # Robocode helps a plain Robot: a shot from its scan handler goes straight at the enemy.
                orders.fire_heading = tank.heading + math.radians(activity.cue_bearing)
        elif step == Step.FIRE_IF_COLD:
            if tank.gun_heat > 0:
                continue
            orders.fire = min(amount, tank.energy - 0.1)
        elif step == Step.RESCAN:
            orders.rescan = True
        elif step == Step.STOP:
            if program.moving:
                paused.ahead, paused.turn = tank.distance_remaining, tank.turn_remaining
                paused.turn_gun = tank.gun_turn_remaining
            orders.ahead = orders.turn = orders.turn_gun = 0.0
            program.moving = False
        elif step == Step.RESUME and not program.moving:
            orders.ahead, orders.turn, orders.turn_gun = paused.ahead, paused.turn, paused.turn_gun
            program.moving = True
        return True
    return False
